"""Signals that GHDL gets wrong because of how they are driven.

It refuses one with two drivers that always agree, which is legal. In the source, each driver gets a
signal of its own, and in the netlist they are joined again.

It takes many a latch for a false loop, and silently gives the signal no value. In the source, the
latch then keeps its value through a copy, where GHDL does not look.
"""

import re
from collections.abc import Iterator

from boards.hdl.vhdl.netlist import WIRES, Bit, Module, Unsupported, source_bit
from boards.hdl.vhdl.text import STATEMENT_START, Edits, Text

LOST_LATCH = "a latch may be lost"
_DRIVER = "_checker_driver_"


def split_drivers(text: Text, at: int) -> Edits:
    """For the signal declared at `at`. It reads all its copies, so that GHDL keeps them."""
    name, edits = _signal_at(text, at), []
    copies: dict[int, str] = {}
    for start in _assignments(text, name, at):
        copy = copies.setdefault(text.process_at(start) or start, f"{name}{_DRIVER}{len(copies)}")
        edits.append((start, start + len(name), copy))
    if len(copies) < 2:
        return []
    first, *others = copies.values()
    alike = " and ".join(f"{first} = {other}" for other in others)
    statement = f"{name} <= {first} when {alike} else {others[0]};"
    return edits + _more_signals(text, at, [first, *others], statement)


def lost_latches(modules: list[Module]) -> str:
    """A line like one of GHDL's messages for each signal that has no value at all."""
    return "".join(
        f"{gate.place}: {LOST_LATCH}\n"
        for module in modules
        for gate in module.gates
        if gate.is_a("signal", "isignal")
        and (driver := gate.inputs[0].gate)
        and driver.is_a("const_X")
    )


def keep_latch(text: Text, at: int) -> Edits:
    name, edits = _signal_at(text, at), []
    copy = f"{name}_checker_kept"
    if copy in text.code:
        return []
    for start in _assignments(text, name, at):
        end = text.code.find(";", start)
        if (process := text.process_at(start)) is not None:
            begin = text.region_begin(process)
            edits.append((begin, begin, f" {name} <= {copy};"))
        elif choices := re.findall(r"\b(?:when|else)\b", text.code[start:end]):
            edits += [(*read.span(), copy) for read in text.find(rf"\b{name}\b", start + 1, end)]
            is_open = choices[-1] == "when" and not text.first(r"\bothers\s*$", start, end)
            if is_open:
                edits.append((end, end, f" else {copy}"))
    return edits + _more_signals(text, at, [copy], f"{copy} <= {name};") if edits else []


def _signal_at(text: Text, at: int) -> str:
    """Empty for a port, or a signal of our own."""
    name = text.first(r"\w+", at)
    return name[0] if name and not text.depth(at) and "_checker_" not in name[0] else ""


def _assignments(text: Text, name: str, declared: int) -> Iterator[int]:
    """The offset of a signal's name in each statement that assigns to it."""
    if not name:
        return
    next_unit = text.first(r"\barchitecture\s+\w+\s+of\b", declared)
    end = next_unit.start() if next_unit else None
    for target in text.find(rf"{STATEMENT_START}({name})\b", declared, end):
        after = target.end()
        while part := re.compile(r"\s*(\(|\.\w+)").match(text.code, after):
            after = text.closing(part.end() - 1) if part[1] == "(" else part.end()
        if re.compile(r"\s*<=").match(text.code, after) and not text.depth(after):
            yield target.start(1)


def _more_signals(text: Text, at: int, names: list[str], statement: str) -> Edits:
    """Declare signals like the one at `at`, and add a statement to its region."""
    end = text.code.find(";", at) + 1
    kind = text.one_line(text.code.find(":", at) + 1, end - 1).partition(":=")[0]
    begin = text.region_begin(end)
    return [(end, end, f" signal {', '.join(names)} : {kind};"), (begin, begin, f" {statement}")]


def join_drivers(module: Module) -> None:
    """Drive each bit of a signal that `split_drivers` took apart from the copy that has it."""
    signals = {gate.name: gate for gate in module.gates if gate.is_a(*WIRES)}
    for name, signal in signals.items():
        copies = [gate for other, gate in signals.items() if other.startswith(name + _DRIVER)]
        if not (name and copies):
            continue
        bits: list[Bit] = []
        for index in range(signal.outputs[0].width):
            sources = {_driver((copy.outputs[0], index)): copy for copy in copies}
            sources.pop(None, None)
            if len(sources) > 1:
                raise Unsupported(f"{signal.place}: `{name}` has two drivers that may differ")
            bits.append((next(iter(sources.values()), copies[0]).outputs[0], index))
        if bits:
            signal.inputs[0] = module.gather(bits)


def _driver(bit: Bit) -> Bit | str | None:
    net, index = source_bit(bit, WIRES)
    if bits := net.bits:
        return None if bits[-1 - index] == "x" else bits[-1 - index]
    return (net, index) if net.width else None
