"""A hash function as the host sees it: sizes, padding and known answers."""

import inspect
from copy import copy
from pathlib import Path
from typing import Literal, Self

from crypto_fpga.keying import MAX_KEYING_BYTES, NO_KEYING, Envelope, Keying
from protocol.errors import InputError


class HashFunction:
    """What the host must know to feed a core and to check its digests."""

    name: str
    # One line that tells this version from its siblings.
    version: str
    family: str
    block_bits: int
    # For a function whose output extends, this is the length unless a message asks for another.
    digest_bits: int
    # The output that one permutation gives, if the output extends to any length.
    output_block_bits: int | None = None
    # The core is sent the message length before the first block.
    needs_length = False
    # Where the last byte of a message keeps its bits; `None` if only whole bytes are defined.
    partial_byte: Literal["high", "low"] | None = "high"
    # The same for an extendable output, where that differs from `partial_byte` or "high".
    partial_output_byte: Literal["high", "low"] | None = None
    # The name under which `hashlib` has the same function.
    hashlib_name: str | None = None
    # The fields of `Keying` that the function has, and their values unless a message has its own.
    takes: tuple[str, ...] = ()
    keying = NO_KEYING
    # It may come without known answers, and a core is then held to the software model.
    has_trusted_model = False

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        """The last blocks of a message, given `tail`, the part after its last whole block.

        Unused bits of a partial byte are zero. An empty result adds no block.
        """
        raise NotImplementedError

    def envelope(self, keying: Keying, output_bits: int) -> Envelope:
        """How a function that `takes` a key or a string makes them part of its message."""
        return Envelope()

    def keying_refusal(self, keying: Keying) -> str | None:
        for name, value in keying.given.items():
            what = "customisation string" if name == "customisation" else name.replace("_", " ")
            if name not in self.takes:
                return f"{self.name} takes no {what}"
            if isinstance(value, bytes) and len(value) > MAX_KEYING_BYTES:
                return f"a {what} has at most {MAX_KEYING_BYTES >> 10} KiB"
        if keying.key_bits is not None and (keying.key_bits + 7) // 8 != len(keying.key or b""):
            return f"the key does not have {keying.key_bits} bits"
        return None

    def keyed(self, keying: Keying) -> Self:
        """The same function, with these values for every message that has none of its own."""
        if not keying.given:
            return self
        other = copy(self)
        other.keying = keying.over(self.keying)
        if refusal := self.keying_refusal(other.keying):
            raise InputError(f"Cannot use that: {refusal}.")
        return other

    def sponge_state(self) -> bytes | None:
        """For a sponge on one permutation: the state before the first block, the rate first."""
        return None

    def initial_chain(self) -> bytes | None:
        """For a plain Merkle-Damgård hash: its initial value. The digest starts the last value."""
        return None

    def with_rate(self, block_bits: int) -> "HashFunction | None":
        """For a sponge that is defined at other rates: the same function at this one."""
        return None

    @property
    def offered_bits(self) -> int:
        """The output that a core has ready at a time: an output block, or the whole digest."""
        return self.output_block_bits or self.digest_bits

    @property
    def vector_files(self) -> tuple[Path, Path]:
        """The shipped known answers: short messages, and one long message."""
        folder = Path(inspect.getfile(type(self))).parent / "vectors"
        return folder / f"{self.name}.rsp", folder / f"{self.name}.long.txt"
