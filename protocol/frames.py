"""USB frames, the same in both directions: a header, 16-bit words of payload, a CRC-32.

Payloads join into one stream of commands (`commands.py`) and one of replies; where a frame ends
means nothing. Nothing is retransmitted: after any fault the host opens a new session with a
`RESET` frame and sends its unanswered commands again.
"""

import struct
import zlib
from enum import IntEnum
from typing import NamedTuple

from protocol.link import WORD_BYTES

SYNC = 0xC5

# Big-endian, in this order. Sequence numbers and credits count from 0 in a session, and wrap.
HEADER_FIELDS = {"sync": 1, "kind": 1, "session": 2, "sequence": 2, "credit": 2, "words": 2}
_HEADER = struct.Struct(">" + "".join({1: "B", 2: "H"}[size] for size in HEADER_FIELDS.values()))
HEADER_BYTES = _HEADER.size
COUNT_MODULUS = 1 << 16

# The CRC of zlib, low byte first. Running it over a frame and its CRC leaves the residue.
CRC_BYTES = 4
CRC_POLYNOMIAL = 0xEDB88320
CRC_RESIDUE = 0xDEBB20E3

MAX_PAYLOAD_WORDS = 512
MAX_FRAME_BYTES = HEADER_BYTES + MAX_PAYLOAD_WORDS * WORD_BYTES + CRC_BYTES

# Ends whatever frame the board was left in the middle of.
FLUSH = bytes(MAX_FRAME_BYTES)

# The host keeps at most this many words unconfirmed, so the board never has to refuse a byte.
BUFFER_WORDS = 8192

# A working board sends a frame at least this often, which tells a slow core from a lost frame.
HEARTBEAT_CYCLES = 1 << 15


class FrameKind(IntEnum):
    DATA = 1
    # Opens a session, and drops all unfinished work. The board answers with the same frame.
    RESET = 2
    # From the board: it saw a bad frame, and takes no more data in this session.
    FAULT = 3


class Frame(NamedTuple):
    """`credit`, from the board, is the number of words that it has taken out of its buffer."""

    kind: int
    session: int
    sequence: int = 0
    credit: int = 0
    payload: bytes = b""

    def encode(self) -> bytes:
        words = len(self.payload) // WORD_BYTES
        body = _HEADER.pack(SYNC, *self[:4], words) + self.payload
        return body + zlib.crc32(body).to_bytes(CRC_BYTES, "little")


class FrameError(Exception):
    """The byte stream is damaged; only a new session mends it."""


def take_frames(received: bytearray) -> list[Frame]:
    """Remove the complete frames from the front of `received`."""
    frames = []
    start = 0
    while len(received) - start >= HEADER_BYTES:
        sync, kind, session, sequence, credit, words = _HEADER.unpack_from(received, start)
        if sync != SYNC or words > MAX_PAYLOAD_WORDS:
            raise FrameError("a reply has a damaged header")
        end = start + HEADER_BYTES + words * WORD_BYTES
        if len(received) < end + CRC_BYTES:
            break
        body = bytes(received[start:end])
        if zlib.crc32(body) != int.from_bytes(received[end : end + CRC_BYTES], "little"):
            raise FrameError("a reply has a wrong CRC")
        frames.append(Frame(kind, session, sequence, credit, body[HEADER_BYTES:]))
        start = end + CRC_BYTES
    del received[:start]
    return frames
