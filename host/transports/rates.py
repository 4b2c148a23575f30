"""The rate of a port that may lead to a UART."""

import re
from abc import ABC, abstractmethod
from itertools import cycle

from protocol.errors import InputError
from protocol.ftdi import MAX_BAUD, MIN_BAUD, USUAL_BAUDS


def split_rate(port: str) -> tuple[str, int | None]:
    """`NAME@BAUD` as its parts."""
    found = re.fullmatch(r"(.*?)\s*@\s*(\d{1,12})", port.strip())
    if found is None:
        return port.strip(), None
    if not MIN_BAUD <= int(found[2]) <= MAX_BAUD:
        raise InputError(f"The rate must be from {MIN_BAUD} to {MAX_BAUD} baud, not {found[2]}.")
    return found[1], int(found[2])


def with_rate(port: str, baud: int | None) -> str:
    return port if baud is None else f"{split_rate(port)[0]}@{baud}"


class RatedPort(ABC):
    """Runs at `baud`, or without it at each of the boards' usual rates in turn."""

    def __init__(self, baud: int | None):
        self._is_told = baud is not None
        self._rates = cycle([baud] if baud else USUAL_BAUDS)
        self.baud = next(self._rates)

    def try_other_rate(self) -> bool:
        if not self._is_told:
            self.baud = next(self._rates)
            self._apply_rate()
        return not self._is_told

    @abstractmethod
    def _apply_rate(self) -> None: ...
