"""What every byte stream to a board offers."""

from typing import Protocol


class Transport(Protocol):
    """Some have more:

    unread_bytes   : If it can lose bytes: how many are safe while nobody reads.
    try_other_rate : If it may lead to a UART: goes on to the next rate that a board may have, and
                     returns whether there was one.
    """

    def write(self, data: bytes) -> None: ...

    def read(self, timeout_s: float) -> bytes:
        """Whatever has arrived; empty only if nothing came within the time."""

    def close(self) -> None: ...
