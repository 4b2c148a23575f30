"""The byte orders that a core may have, and which of them explains a wrong digest."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from crypto_fpga.algorithm import Algorithm
from crypto_fpga.catalog import CoreSpec, algorithms
from crypto_fpga.interfaces.framing import swapped
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from crypto_fpga.model.interpreted import interpreted_digest
from host.verify.known_answers import sample_message

# All its bytes are alike, so a core that pads gives its digest in whatever order it takes them.
UNIFORM = Message.of(b"a" * 64)
_TELLING_BYTES = 8


def byte_orders(usual: str, likely: str) -> list[dict[str, Any]]:
    """The keys for each, the likeliest first. `usual` is what the interface has without any."""
    other = "big" if likely == "little" else "little"
    orders = []
    for word_bits in (None, 32, 64):
        for message, digest in ((likely, likely), (other, other), (likely, other), (other, likely)):
            keys: dict[str, Any] = {}
            if message != usual:
                keys["byte_order"] = message
            if digest != message:
                keys["digest_byte_order"] = digest
            if word_bits and "little" in (message, digest):
                keys["word_bits"] = word_bits
            if keys not in orders:
                orders.append(keys)
    return orders


def order_probe(spec: CoreSpec) -> Message:
    """Whole words for a core that pads. For any other, a message that pads to one block."""
    return sample_message(spec.algorithm.block_bits if spec.pads else 24)


def digest_if(tried: CoreSpec, true: CoreSpec) -> bytes | None:
    """What `tried` gives for the `order_probe`, if the core's order is that of `true`.

    That takes no build. `None` if the model cannot tell.
    """
    assert tried.user and true.user
    sent, read = zip(tried.user.swaps, true.user.swaps)
    algorithm, message = tried.algorithm, order_probe(tried)
    if any(algorithm.block_bits // 8 % size for size in sent):
        return None
    if any(algorithm.digest_bits // 8 % size for size in read):
        return None

    def as_seen(data: bytes) -> bytes:
        return swapped(swapped(data, sent[0]), sent[1])

    if tried.pads:
        digest = model_digest(algorithm, Message.of(as_seen(message.to_bytes())))
    elif isinstance(algorithm, Algorithm):
        muddled: Any = copy(algorithm)
        muddled.pad = lambda tail, bits: as_seen(algorithm.pad(tail, bits))
        digest = interpreted_digest(muddled, message)
    else:
        return None
    return swapped(swapped(digest, read[1]), read[0])


def recognised(got: bytes) -> Iterator[str]:
    """The algorithms whose digest of `UNIFORM` starts like `got`, in some byte order."""
    if not any(got):
        return
    sizes = [size for size in (1, 4, 8, len(got)) if len(got) % size == 0]
    starts = {swapped(got, size)[:_TELLING_BYTES] for size in sizes}
    for algorithm in algorithms().values():
        if model_digest(algorithm, UNIFORM)[:_TELLING_BYTES] in starts:
            yield algorithm.name
