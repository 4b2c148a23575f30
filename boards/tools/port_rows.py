"""A recorded cycle is a row of bytes: each port in turn, in whole bytes and least byte first."""

from collections.abc import Mapping


def row_bytes(widths: Mapping[str, int]) -> int:
    return sum((width + 7) // 8 for width in widths.values())


def byte_places(widths: Mapping[str, int]) -> dict[str, range]:
    """Where each port stands in a row."""
    places, start = {}, 0
    for port, width in widths.items():
        places[port] = range(start, start + (width + 7) // 8)
        start = places[port].stop
    return places
