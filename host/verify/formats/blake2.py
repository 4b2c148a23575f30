"""BLAKE2's JSON: a list of `hash`, `in`, `key` and `out`."""

from typing import Any

from crypto_fpga.message import Message
from host.verify.formats.entries import JsonObject
from host.verify.vectors import Vector, VectorFile, VectorTerms

# A key's length goes into the initial value, so it is not enough to put the key before the message.
KEYED = "keyed BLAKE2, and the core has no input for a key"


def read_blake2(entries: list[Any], file: VectorFile) -> None:
    file.unit = "entry"
    for number, value in enumerate(entries, 1):
        entry = JsonObject.of(value, f"entry {number}")
        digest = entry.hex("out")
        if not digest:
            raise entry.error("`out` is empty")
        terms = VectorTerms(entry.text("hash"), obstacle=KEYED if entry.text("key", "") else None)
        file.vectors.append(Vector(Message.of(entry.hex("in")), digest, number, terms))
