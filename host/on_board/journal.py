"""A board's replies, written down as they come, so that an interrupted run can go on."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from boards.tools.cache import cache_folder
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.measurement import Cycles, Setup


class JournalEntry(NamedTuple):
    """`message` is a fingerprint. `retries` and `reconnections` are those of the run so far."""

    message: str
    digest: bytes
    cycles: Cycles
    retries: int
    reconnections: int


Line = TypeVar("Line", Setup, JournalEntry)


class Journal:
    """A line for the board's `Setup`, and then one for each message, in the order of the run.

    The same work sends the same messages, so it reads its way to where it had stopped. From the
    first line that is cut off, is of another message or has a wrong digest, the file is written
    anew: the board may have been mended since.
    """

    def __init__(self, key: object, algorithm: HashFunction):
        self._algorithm = algorithm
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        self.path: Path = cache_folder() / "unfinished" / f"{name}.jsonl"

    def open(self) -> Setup | None:
        """The setup of the interrupted run, if there was one."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self.path.open("a+b")
        self._file.seek(0)
        self._is_reading = True
        return self._read(Setup)

    def recall(self, message: Message) -> JournalEntry | None:
        """The next entry, if it is of this message and has its digest."""
        if not self._is_reading:
            return None
        start = self._file.tell()
        entry = self._read(JournalEntry)
        is_of_it = entry and entry.message == fingerprint(message)
        if entry and is_of_it and entry.digest == model_digest(self._algorithm, message):
            return entry
        self._end_at(start)
        return None

    def add(self, line: Setup | JournalEntry) -> None:
        self._file.write(msgspec.json.encode(line) + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def _read(self, kind: type[Line]) -> Line | None:
        start, text = self._file.tell(), self._file.readline()
        with suppress(ValueError):
            if text.endswith(b"\n"):
                return msgspec.json.decode(text, type=kind)
        self._end_at(start)
        return None

    def _end_at(self, position: int) -> None:
        self._file.seek(position)
        self._file.truncate()
        self._is_reading = False


def fingerprint(message: Message) -> str:
    hasher = hashlib.sha256(f"{message.bits} {message.output_bits} {message.keying} ".encode())
    for piece in message.read():
        hasher.update(piece)
    return hasher.hexdigest()[:24]
