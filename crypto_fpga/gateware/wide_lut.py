"""LUTs exactly as they are written: single ones, and pairs that a slice chooses between."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from migen import Instance, Signal

from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.own_modules import OwnModule
from crypto_fpga.word import Word, cat, mux


def apart(word: Word) -> Word:
    """The word for one reader, whose logic synthesis then cannot share with the other readers'.

    Sharing puts one LUT behind another, wherever synthesis believes that there is time.
    """
    if word.op == "boundary":
        # A boundary behind a boundary would be dropped.
        word &= word
    return word.boundary(lut4_only=True)


def lut(function: Callable[..., Word], *operands: Word) -> Word:
    """`function(*operands)`, for up to four operands, in one level of LUTs."""
    assert len(operands) <= 4
    return function(*map(apart, operands)).boundary(lut4_only=True)


def wide_mux(circuit: Circuit, choices: Word, if_set: Word, if_clear: Word) -> Word:
    """Each bit from one of two `lut`s.

    An ECP5 slice can choose between its two LUTs, which saves a level and its wire. Yosys would use
    such multiplexers everywhere or nowhere, so the flow maps this module by itself. Nothing else
    may read those LUTs, and no two bits may be the same function: nextpnr would route for ever.

    choices : One bit for each bit, or one for all.
    """
    width = if_set.width
    for_each_bit = cat(*[choices] * (width // choices.width))
    words = {"choices": for_each_bit, "if_set": if_set, "if_clear": if_clear}
    inputs = {f"i_{port}": circuit.wire(word) for port, word in words.items()}
    chosen = Signal(width, name_override="chosen")
    circuit.specials += (
        Instance("wide_mux", p_WIDTH=width, o_chosen=chosen, **inputs),
        OwnModule("wide_mux"),
    )
    return circuit.read(chosen).boundary()


def wide_select(circuit: Circuit, index: Word, options: Sequence[Word]) -> Word:
    """`select` among four, in one slice for each bit."""
    assert len(options) == 4
    early, late = (lut(mux, index[0], options[first + 1], options[first]) for first in (0, 2))
    return wide_mux(circuit, index[1], late, early)
