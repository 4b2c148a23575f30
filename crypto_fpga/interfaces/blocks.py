"""Collecting a block from words, for a core whose variants differ in block size."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any

from migen import Cat, Mux, Signal


def shifted_in(register: Signal, word: Any, block_bits: Sequence[int], variant: Signal) -> Any:
    """The next value of a shift register that collects a block of `block_bits[variant]` bits.

    Words move towards the top. Those of a shorter block enter higher up, so that every block ends
    in the top bits.
    """
    parts, done = [word], 0
    for bits in sorted(set(block_bits) - {len(register)}, reverse=True):
        is_chosen = reduce(or_, (variant == i for i, size in enumerate(block_bits) if size == bits))
        entry = len(register) - bits
        below = entry - len(word)
        if done < below:
            parts.append(register[done:below])
        parts.append(Mux(is_chosen, word, register[below:entry]))
        done = entry
    return Cat(*parts, register[done:] if done else register)
