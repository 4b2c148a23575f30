"""Adders that do a small function of their operands in their own LUTs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from migen import Constant, Instance, Signal

from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.own_modules import OwnModule
from crypto_fpga.word import Word, cat

# Bit n of the three words is case n of a truth table.
_CASES = (Word(0xAA, 8), Word(0xCC, 8), Word(0xF0, 8))


def lut_sum(circuit: Circuit, plain: Word, function: Callable[..., Word], *operands: Word) -> Word:
    """`plain + function(*operands)`, for a bitwise function of two or three words.

    Each bit of an FPGA's carry chain has a LUT, of which a plain sum uses two inputs. Vendors'
    tools fill the others with the logic before the adder. Yosys does not for ECP5, so the flow maps
    this module by itself. That LUT also generates the carry, which it can only if the function is
    zero whenever its last two operands are. XOR of two, Ch, Maj and a multiplexer are such.
    """
    table = int(function(*_CASES[-len(operands) :]))
    if table & 0b11:
        raise ValueError("the function must be zero where its last two operands are")
    xyz = (Word(0, plain.width), *operands)[-3:]
    return _adder(circuit, "lut_sum", "plain", [plain, *xyz], p_TABLE=Constant(table, 8))


def xor_sum(circuit: Circuit, first: tuple[Word, Word], second: tuple[Word, Word]) -> Word:
    """The XOR of the `first` two words plus that of the `second` two, both in the adder's LUTs."""
    return _adder(circuit, "xor_sum", "w", [*first, *second])


class CarryChainAdder:
    """Adds two words, by `lut_sum` if one is a multiplexer or the XOR of two, perhaps rotated."""

    def __init__(self, circuit: Circuit):
        self.circuit = circuit

    def __call__(self, a: Word, b: Word) -> Word:
        for plain, other in ((a, b), (b, a)):
            if terms := _xor_terms(other):
                return lut_sum(self.circuit, plain, operator.xor, *terms)
            if other.op == "mux":
                condition, *options = other.operands
                return lut_sum(self.circuit, plain, _choice, cat(*[condition] * a.width), *options)
        return a + b


def _adder(
    circuit: Circuit, module: str, port: str, words: Sequence[Word], **options: Constant
) -> Word:
    """An instance of `module`, with the `words` at `port`, x, y and z."""
    first, width = words[0], words[0].width
    x, y, z = map(circuit.wire, words[1:])
    total = Signal(width, name_override="total")
    inputs = {f"i_{port}": circuit.wire(first), "i_x": x, "i_y": y, "i_z": z}
    circuit.specials += (
        Instance(module, p_WIDTH=width, o_total=total, **options, **inputs),
        OwnModule(module),
    )
    return circuit.read(total)


def _choice(condition: Word, if_set: Word, if_clear: Word) -> Word:
    return (condition & if_set) | (~condition & if_clear)


def _xor_terms(word: Word) -> list[Word]:
    """The two words whose XOR this is, or none."""
    if word.op == "xor":
        return list(word.operands)
    if word.op == "slice":
        return [term[word.detail :][: word.width] for term in _xor_terms(word.operands[0])]
    if word.op == "cat":
        return [cat(*terms) for terms in zip(*map(_xor_terms, word.operands))]
    return []
