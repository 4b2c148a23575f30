"""Lists of message lengths, as people type them."""

import re
from collections import Counter
from collections.abc import Iterable

from protocol.errors import InputError

MAX_LENGTHS = 100_000
# The short message that cores are most often compared on: 64 bytes.
USUAL_BITS = 512


def parse_lengths(text: str, unit_bits: int = 1) -> list[int]:
    """The lengths of a list like `128,256,1024-4096:512`. A range steps by a byte unless it says.

    The list counts in units of `unit_bits`, and the result in bits.
    """
    lengths: set[int] = set()
    for item in re.sub(r"\s*(-|\.\.|:)\s*", r"\1", text).replace(",", " ").split():
        match = re.fullmatch(r"(0|[1-9]\d{0,18})(?:(?:-|\.\.)(\d{1,18})(?::(\d{1,18}))?)?", item)
        if not match:
            raise InputError(f"{item[:40]!r} is not a length or a range. Try 128,256 or 0-4096:64.")
        first, last = int(match[1]), int(match[2] or match[1])
        step = int(match[3] or 8 // unit_bits)
        if last < first or step == 0:
            raise InputError(f"The range {item} is empty. Write FIRST-LAST:STEP, like 0-4096:64.")
        lengths.update(range(first, last + 1, step)[: MAX_LENGTHS + 1])
        if len(lengths) > MAX_LENGTHS:
            raise InputError(f"A study has at most {MAX_LENGTHS} lengths. Take a larger step.")
    if not lengths:
        raise InputError("Give at least one length, like 128,256 or 0-4096:64.")
    return sorted(unit_bits * length for length in lengths)


def typed_lengths(measured: Iterable[int]) -> str:
    """As `parse_lengths` reads them. Five or more at even distances are a range."""
    lengths, items, start = sorted(set(measured)), [], 0
    while start < len(lengths):
        end = _end_of_even_steps(lengths, start)
        if end - start >= 5:
            step = lengths[start + 1] - lengths[start]
            items.append(f"{lengths[start]}-{lengths[end - 1]}:{step}")
            start = end
        else:
            items.append(str(lengths[start]))
            start += 1
    return ",".join(items)


def length_to_compare(measured: Iterable[int]) -> int:
    """Given the lengths of all cores: the usual one if several have it, else what most share."""
    counts = Counter(measured)
    if counts[USUAL_BITS] > 1:
        return USUAL_BITS
    return max(counts, key=lambda bits: (counts[bits], -abs(bits - USUAL_BITS)), default=USUAL_BITS)


def _end_of_even_steps(lengths: list[int], start: int) -> int:
    for end in range(start + 2, len(lengths)):
        if lengths[end] - lengths[end - 1] != lengths[start + 1] - lengths[start]:
            return end
    return len(lengths)
