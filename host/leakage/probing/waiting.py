"""Seeing when a core that cannot give shares has unmasked its digest, and waits to be read."""

from collections.abc import Sequence

import numpy as np

from boards.tools.synthesis.gates.circuit import Net
from boards.tools.synthesis.gates.simulator import ALL, RUNS_IN_A_WORD, Words
from host.leakage.schedule import Bytes

# A core may unmask its digest a word at a time.
_WORD_BITS = 32


class DigestWatch:
    """`digests` has an array for each message of a trace. Its last rows are of the last runs in
    `levels`, which are random: so only a net that carries a bit of the digest looks like it."""

    def __init__(self, levels: Words, nets: Sequence[Net], digests: Sequence[Bytes]):
        self._last_runs, self._nets = levels[:, -1], np.array(nets, np.intp)
        self._bits = [_varying_bits(each[-RUNS_IN_A_WORD:]) for each in digests]
        self._seen: set[int] = set()

    def has_shown(self, message: int) -> bool:
        """Whether a word of that message's digest stands on the nets, or did when last asked."""
        bits = self._bits[message]
        shown = np.isin(bits, _uninverted(self._last_runs[self._nets])).sum()
        if shown and shown >= min(len(bits), _WORD_BITS):
            self._seen.add(message)
        return message in self._seen


def _varying_bits(digests: Bytes) -> Words:
    """A word for each bit, with a run in each of its bits."""
    rows = np.packbits(np.unpackbits(digests, axis=1).T, axis=1, bitorder="little")
    words = _uninverted(np.ascontiguousarray(rows).view(np.uint64).ravel())
    varying: Words = np.unique(words[words != 0])
    return varying


def _uninverted(words: Words) -> Words:
    """The same for a net and for its inverse."""
    return words ^ (words & np.uint64(1)) * ALL
