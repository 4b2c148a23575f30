"""Byte streams to a board."""

from host.session import Transport
from protocol.errors import InputError


def open_transport(port: str) -> Transport:
    raise InputError(f"Unknown port {port!r}.")
