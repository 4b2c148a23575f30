"""The messages of a test. They depend on the seed alone, whoever runs them and in what order."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from crypto_fpga.model import model_digests
from host.leakage.request import MAX_MESSAGE_BYTES, Request
from host.verify.chains import hmac_pads
from host.verify.known_answers import sample_message
from protocol.errors import InputError

Bytes = NDArray[np.uint8]

# The first batches are small, so that the plot against the number of traces starts early.
FIRST_BATCH, LARGEST_BATCH = 16, 1024


class Batch(NamedTuple):
    """`size` traces of set 0 or 1, from its trace `start` on."""

    set: int
    start: int
    size: int


class Hashes(NamedTuple):
    """Each has an array for each hash of a trace, and in it a row a trace."""

    messages: list[Bytes]
    digests: list[Bytes]


class Work(NamedTuple):
    """`Hashes`, with each trace's class."""

    is_fixed: NDArray[np.bool_]
    messages: list[Bytes]
    digests: list[Bytes]


def batches(set_: int, traces: int, largest: int = LARGEST_BATCH) -> Iterator[Batch]:
    start = 0
    while start < traces:
        size = min(max(start, FIRST_BATCH), largest, traces - start)
        yield Batch(set_, start, size)
        start += size


class Schedule:
    """`sizes` are those of a trace's messages, in bytes: one, or the inner and outer of an HMAC."""

    def __init__(self, algorithm: HashFunction, request: Request):
        self.algorithm, self.request = algorithm, request
        self._digest_bytes = algorithm.digest_bits // 8
        self._pads = [np.frombuffer(pad, np.uint8) for pad in hmac_pads(algorithm, b"")]
        pad_bytes = len(self._pads[0])
        secret = bytes(self._digest_bytes if request.hmac else request.message_bytes)
        if request.fixed is not None:
            secret = Message.from_hex(request.fixed).to_bytes()
        most = pad_bytes if request.hmac else MAX_MESSAGE_BYTES
        if not 0 < len(secret) <= most:
            raise InputError(f"The fixed secret has from 1 to {most} bytes, not {len(secret)}.")
        self._fixed = np.frombuffer(secret, np.uint8)
        self.sizes = [len(secret)]
        if request.hmac:
            self.sizes = [pad_bytes + request.message_bytes, pad_bytes + self._digest_bytes]

    def generator(self, batch: Batch, purpose: str) -> np.random.Generator:
        entropy = [self.request.seed, batch.set, batch.start, *purpose.encode()]
        return np.random.default_rng(entropy)

    def work(self, batch: Batch, warms_up: bool = False) -> Work:
        """Each trace's class is a coin toss. To warm up, a random trace that is no part of the
        batch goes first."""
        is_fixed = self.generator(batch, "classes").random(batch.size) < 0.5
        secrets = self.random(batch, "secrets", batch.size)
        if not self.request.both_random:
            secrets[is_fixed] = self._fixed
        if warms_up:
            secrets = np.vstack([self.random(batch, "warm-up", 1), secrets])
        return Work(is_fixed, *self.hashes(secrets))

    def columns(self, work: Work) -> dict[str, NDArray[Any]]:
        """What a file keeps beside the traces. An HMAC has its text and its tag, but no key."""
        start = len(self._pads[0]) if self.request.hmac else 0
        messages = work.messages[0][:, start:]
        return {"fixed": work.is_fixed, "messages": messages, "digests": work.digests[-1]}

    def fixed_secrets(self) -> Bytes:
        """The request's, its complement, and one by chance. A flaw may hide from any of them."""
        return np.vstack([self._fixed, ~self._fixed, self.random(Batch(0, 0, 1), "fixed", 1)])

    def hashes(self, secrets: Bytes) -> Hashes:
        messages = self.messages(secrets)
        # An HMAC's inner digest ends its outer message.
        inner = [each[:, -self._digest_bytes :] for each in messages[1:]]
        return Hashes(messages, [*inner, self._digests(messages[-1])])

    def messages(self, secrets: Bytes) -> list[Bytes]:
        if not self.request.hmac:
            return [secrets]
        keys = np.pad(secrets, [(0, 0), (0, len(self._pads[0]) - len(self._fixed))])
        text = np.frombuffer(sample_message(8 * self.request.message_bytes).to_bytes(), np.uint8)
        inner = np.hstack([keys ^ self._pads[0], np.tile(text, (len(keys), 1))])
        return [inner, np.hstack([keys ^ self._pads[1], self._digests(inner)])]

    def random(self, batch: Batch, purpose: str, count: int) -> NDArray[Any]:
        """So many secrets."""
        data = self.generator(batch, purpose).bytes(count * len(self._fixed))
        return np.frombuffer(bytearray(data), np.uint8).reshape(count, -1)

    def _digests(self, messages: Bytes) -> Bytes:
        rows = np.ascontiguousarray(messages).view(f"V{messages.shape[1]}").ravel().tolist()
        # Half of them are the same.
        distinct = set(rows)
        known = dict(zip(distinct, model_digests(self.algorithm, distinct)))
        digests = b"".join(map(known.__getitem__, rows))
        return np.frombuffer(digests, np.uint8).reshape(len(rows), -1)
