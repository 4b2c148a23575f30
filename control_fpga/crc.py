"""The frames' CRC-32, a byte a cycle."""

from typing import Any

from migen import Constant, Mux, Signal

from protocol.frames import CRC_POLYNOMIAL

CRC_START = 0xFFFFFFFF


def crc_after(crc: Signal, byte: Signal) -> Any:
    """The CRC register after one more byte. The CRC is linear, so each bit adds a constant."""
    result = crc[8:]
    for bit in range(8):
        effect = 1 << bit
        for _ in range(8):
            effect = effect >> 1 ^ (CRC_POLYNOMIAL if effect & 1 else 0)
        result = result ^ Mux(crc[bit] ^ byte[bit], Constant(effect, 32), 0)
    return result
