"""The cycles from one message to the next, once a row of them has settled."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from boards.benches.lane import Result
from boards.benches.ports import PortBench
from crypto_fpga.message import Message

# Three messages show the period of a core that holds one at a time. Longer rows are for those that
# overlap messages, or whose time varies.
_ROW_LENGTHS = (3, 24, 96, 384)
_MAX_ROW_BITS = 1 << 25


class Period(NamedTuple):
    """For each message: all cycles, and those with `busy` high. `digests` are those of the row."""

    total: float
    core: float | None
    digests: set[bytes]


def measure_period(bench: PortBench, message: Message, in_turn: bool = False) -> Period:
    """Offer the message again and again: without a pause, or `in_turn`, each after a digest.

    The digests are timed, since a core with an input buffer takes its first messages faster than
    it can keep up. In a settled row they are as far apart as the first words.
    """
    size = message.bits + (message.output_bits or 0)
    row: list[Result] = []
    for length in _ROW_LENGTHS:
        if row and (_has_settled(row) or length * size > _MAX_ROW_BITS):
            break
        row = list(bench.results([[message] * length], in_turn=in_turn))
    count = _pattern_length(_gaps(row)) or len(row) // 2
    first, last = row[-1 - count], row[-1]
    busy = None if last.core is None else (last.busy_by_end - first.busy_by_end) / count
    total = (last.end - first.end) / count
    return Period(int(total) if total.is_integer() else total, busy, {each.digest for each in row})


def _has_settled(row: Sequence[Result]) -> bool:
    # A pipeline is full once a message has had to wait for the first one to leave.
    is_full = row[len(row) // 2].start >= row[0].end
    return is_full and _pattern_length(_gaps(row)) is not None


def _gaps(row: Sequence[Result]) -> list[int]:
    """Between the digests of the row's later half."""
    return [later.end - earlier.end for earlier, later in pairwise(row[len(row) // 2 - 1 :])]


def _pattern_length(gaps: Sequence[int]) -> int | None:
    """After how many messages the gaps repeat: a core that hashes two at once has two gaps."""
    lengths = range(1, len(gaps) // 2 + 1)
    return next((length for length in lengths if gaps[length:] == gaps[:-length]), None)
