"""Pieces from which the families build their padding rules."""


def append_one(tail: bytes, length_bits: int) -> bytes:
    """Append a 1 bit to a message that fills each byte from the top."""
    used = length_bits % 8
    return tail[:-1] + bytes([tail[-1] | 0x80 >> used]) if used else tail + b"\x80"


def fill(data: bytes, block_bits: int, suffix: bytes = b"") -> bytes:
    """`data`, as few zeros as make whole blocks, then `suffix`."""
    return data + bytes(-(len(data) + len(suffix)) % (block_bits // 8)) + suffix
