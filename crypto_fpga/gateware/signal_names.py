"""Nets named after the Python that makes them, alike under every Python.

A description keeps its specification's names for functions and variables, so the Verilog gets them
too: `t1` in `round` becomes `round_t1`, and what `chi` returns becomes `chi`. Each net remembers
the call that made it, and is looked up among that call's variables when the Verilog is written.

Migen's own way reads bytecode, and would give another design hash under each version of Python.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from migen import Signal
from migen.fhdl import tracer
from migen.fhdl.verilog import _reserved_keywords

from crypto_fpga.word import named_call

# The words of SystemVerilog that could be a variable's name. Tools read plain Verilog as that too.
_KEYWORDS = _reserved_keywords | {
    *("alias", "before", "bind", "bins", "bit", "break", "byte", "chandle", "checker", "clocking"),
    *("const", "constraint", "context", "cover", "cross", "dist", "enum", "expect", "export"),
    *("extends", "extern", "final", "first_match", "inside", "int", "interface", "intersect"),
    *("let", "local", "logic", "matches", "new", "null", "package", "packed", "priority"),
    *("process", "program", "property", "protected", "pure", "rand", "ref", "restrict", "sequence"),
    *("soft", "solve", "static", "string", "strong", "struct", "super", "tagged", "this", "type"),
    *("throughout", "union", "unique", "until", "var", "virtual", "void", "weak", "within"),
}


class NetOrigin(list[tuple[str, int]]):
    """Stands in for a signal's backtrace: the call that made it, and what that call held it as."""

    def __init__(self, name: str | None, call: FrameType, held: object = None):
        super().__init__([(name or "", 0)])
        self.name, self.call, self.held = name, call, held


@contextmanager
def stable_names() -> Iterator[None]:
    """Make a design inside this. Migen's own tracer is back in place afterwards."""
    saved = tracer.get_var_name, tracer.trace_back
    tracer.get_var_name = lambda frame: None
    # Past this function and `Signal.__init__`.
    tracer.trace_back = lambda name=None: NetOrigin(name, named_call(sys._getframe(2)))
    try:
        yield
    finally:
        tracer.get_var_name, tracer.trace_back = saved


class Variables:
    """What calls hold their values as, at the time of the first question about each call."""

    def __init__(self) -> None:
        self._calls: dict[FrameType, dict[int, str]] = {}

    def name(self, call: FrameType, value: object) -> str | None:
        """A variable or an attribute of `self`, with an index if that is a list."""
        if call not in self._calls:
            held = dict(call.f_locals)
            attributes = getattr(held.get("self"), "__dict__", {})
            names: dict[int, str] = {}
            level = sorted(attributes.items()) + sorted(held.items())
            for _ in range(3):
                for name, each in level:
                    names.setdefault(id(each), name)
                level = [
                    (f"{name}_{index}" if name[-1].isdigit() else f"{name}{index}", item)
                    for name, each in level
                    if isinstance(each, list | tuple)
                    for index, item in enumerate(each)
                ]
            self._calls[call] = names
        return self._calls[call].get(id(value))


def name_nets(ports: Iterable[Signal], others: Iterable[Any]) -> None:
    """Give each signal or special in `others` a name of its own, which no port has."""
    variables = Variables()
    taken = _KEYWORDS | {port.name_override for port in ports}
    counts: dict[str, int] = {}
    for net in others:
        wanted = net.name_override or _name(net, variables)
        # Specials are named after modules, whose names may be escaped.
        name = stem = re.sub(r"\W", "", wanted, flags=re.ASCII).strip("_") or "net"
        while name in taken:
            counts[stem] = counts.get(stem, 0) + 1
            name = f"{stem}_{counts[stem]}"
        taken.add(name)
        net.name_override = name


def _name(signal: Signal, variables: Variables) -> str:
    origin = signal.backtrace
    if not isinstance(origin, NetOrigin):
        return str(origin[-1][0])
    call, function = origin.call, origin.call.f_code.co_name
    variable = variables.name(call, signal if origin.held is None else origin.held)
    if origin.held is not None and function != "__init__":
        if function.startswith("_"):
            return origin.name or variable or function
        # Part of a description, whose functions are named as in the specification.
        return f"{function}_{variable}" if variable else function
    owner = call.f_locals.get("self")
    owner_name = call.f_back and variables.name(named_call(call.f_back), owner)
    prefix = owner_name if owner is not None and owner_name != "self" else None
    return "_".join(filter(None, [prefix, variable or origin.name or "net"]))
