"""The Migen back end of `Word`."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from migen import Cat, Constant, If, Module, Mux, Signal
from migen.fhdl.specials import SPECIAL_INPUT, SPECIAL_OUTPUT, Special
from migen.fhdl.verilog import _printexpr

from crypto_fpga.gateware.lut_boundary import LutBoundary
from crypto_fpga.gateware.signal_names import NetOrigin, Variables
from crypto_fpga.word import OPERATORS, Word, in_order

# Of the brackets in one line of Verilog.
_MAX_DEPTH = 6
_EXPRESSIONS: dict[str, Callable[..., Any]] = OPERATORS | {
    "cat": lambda *parts: Cat(*reversed(parts)),
    "mux": Mux,
    "not": operator.invert,
}


class Circuit(Module):
    """A Migen module whose logic may be written in `Word`s, beside ordinary `comb` and `sync`.

    A word that is used twice gets a net of its own, since Migen prints an expression again at each
    use. The operands of a word's operator are equally wide, so Verilog widens none of them.
    """

    # Lookups in equal tables share one copy, up to this many.
    ports_per_table: int | None = None

    def __init__(self) -> None:
        self._wires: dict[Word, Any] = {}
        self._roms: dict[tuple[tuple[int, ...], int], Rom] = {}

    def read(self, signal: Signal) -> Word:
        """A Migen signal as a word."""
        return Word.input(signal, len(signal))

    def drive(self, signal: Signal, word: Word) -> None:
        """Let `signal` follow `word`."""
        _check_width(len(signal), word)
        self.comb += signal.eq(self.wire(word))

    def register(self, width: int, name: str, power_up: int = 0) -> Word:
        """A register without reset, to be given its next value by `update`.

        Pass a constant `restart` value as `power_up` too: many FPGAs tie the two together, and
        need logic where they differ.
        """
        return self.read(Signal(width, name_override=name, reset=power_up, reset_less=True))

    def registers(self, values: Mapping[str, Sequence[Word]]) -> dict[str, list[Word]]:
        """A register for each of the known words, which powers up with it."""
        return {
            group: [self.register(w.width, f"{group}{i}", int(w)) for i, w in enumerate(words)]
            for group, words in values.items()
        }

    def update(
        self,
        register: Word,
        value: Word,
        enable: Word | None = None,
        restart: tuple[Word, Word] | None = None,
    ) -> None:
        """Clock `value` into `register`. `restart` is a condition and a value that win over it."""
        _check_width(register.width, value)
        name = register.detail.name_override
        statement = register.detail.eq(self.wire(value, name and f"{name}_next"))
        if enable is not None:
            statement = If(self.wire(enable, name and f"{name}_enable"), statement)
        if restart is not None:
            condition, start = map(self.wire, restart)
            statement = If(condition, register.detail.eq(start)).Else(statement)
        self.sync += statement

    def delay(self, value: Word, name: str, enable: Word | None = None) -> Word:
        """`value`, one cycle later."""
        register = self.register(value.width, name)
        self.update(register, value, enable)
        return register

    def wire(self, word: Word, name: str | None = None) -> Any:
        """A word as a Migen value. `name` is for its net, if no variable holds the word."""
        nodes = list(in_order([word], self._wires))
        readers: dict[Word, list[Word]] = {}
        for node in nodes:
            for operand in node.operands:
                readers.setdefault(operand, []).append(node)
        variables = Variables()
        terms: dict[Word, Any] = {}
        depths: dict[Word, int] = {}
        for node in nodes:
            operands = [
                terms[each] if each in terms else self._wires[each] for each in node.operands
            ]
            depth = 1 + max((depths.get(each, 0) for each in node.operands), default=0)
            if node.op not in _EXPRESSIONS:
                self._wires[node] = self._lower(node, operands)
            elif depth < _MAX_DEPTH and _is_term(node, readers.get(node, []), variables):
                terms[node], depths[node] = _EXPRESSIONS[node.op](*operands), depth
            else:
                self._wires[node] = _net(node, name if node is word else None)
                self.comb += self._wires[node].eq(_EXPRESSIONS[node.op](*operands))
        return self._wires[word]

    @cached_property
    def _boundary(self) -> LutBoundary:
        return LutBoundary(self)

    def _lower(self, word: Word, operands: list[Any]) -> Any:
        if word.value is not None:
            return Constant(word.value, word.width)
        if word.op == "input":
            return word.detail
        if word.op == "slice":
            return operands[0][word.detail : word.detail + word.width]
        if word.op == "boundary":
            return self._boundary(word.operands[0], lut4_only=word.detail)
        result, key = _net(word), (word.detail, word.width)
        if key not in self._roms or len(self._roms[key].ports) == self.ports_per_table:
            self._roms[key] = Rom(*key, name=f"{word.call.f_code.co_name}_table")
            self.specials += self._roms[key]
        self._roms[key].ports.append(_RomPort(operands[0], result))
        return result


def _is_term(word: Word, readers: Sequence[Word], variables: Variables) -> bool:
    """Whether the source has the word only inside a longer expression, so the Verilog may too."""
    return (
        len(readers) == 1
        and readers[0].op in _EXPRESSIONS
        and readers[0].call is word.call
        and variables.name(word.call, word) is None
    )


def _net(word: Word, name: str | None = None) -> Signal:
    signal = Signal(word.width)
    signal.backtrace = NetOrigin(name, word.call, word)
    return signal


def _check_width(width: int, word: Word) -> None:
    if word.width != width:
        raise ValueError(f"a {word.width}-bit word cannot drive {width} bits")


class _RomPort:
    def __init__(self, address: Any, data: Signal):
        self.address, self.data = address, data


class Rom(Special):
    """A table with any number of asynchronous ports.

    Migen's `Memory` keeps its contents in a second file, which a tool that runs in another
    folder replaces by zeros with only a warning. This one stands in the Verilog.
    """

    def __init__(self, entries: Sequence[int], width: int, name: str):
        super().__init__()
        self.entries, self.width = entries, width
        self.name_override = name
        self.ports: list[_RomPort] = []

    def iter_expressions(self) -> Any:
        for port in self.ports:
            yield port, "address", SPECIAL_INPUT
            yield port, "data", SPECIAL_OUTPUT

    @staticmethod
    def emit_verilog(rom: "Rom", names: Any, add_data_file: Any) -> str:
        name = names.get_name(rom)
        lines = [f"reg [{rom.width - 1}:0] {name} [0:{len(rom.entries) - 1}];", "initial begin"]
        lines += [f"\t{name}[{i}] = {rom.width}'h{entry:x};" for i, entry in enumerate(rom.entries)]
        lines.append("end")
        for port in rom.ports:
            address = _printexpr(names, port.address)[0]
            lines.append(f"assign {names.get_name(port.data)} = {name}[{address}];")
        return "\n".join(lines) + "\n\n"
