"""Noting the bytes that pass between the host and a board."""

from typing import Any

from host.transports.transport import Transport

SENT, RECEIVED = ">", "<"


class Transcript:
    """`lines` has each write and each read in turn: `SENT` or `RECEIVED`, and the bytes in hex."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def of(self, transport: Transport) -> Transport:
        return _Tapped(transport, self.lines)


class _Tapped:
    def __init__(self, transport: Transport, lines: list[str]):
        self._transport, self._lines = transport, lines

    def write(self, data: bytes) -> None:
        self._lines.append(SENT + data.hex())
        self._transport.write(data)

    def read(self, timeout_s: float) -> bytes:
        data = self._transport.read(timeout_s)
        self._lines.append(RECEIVED + data.hex())
        return data

    def close(self) -> None:
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)
