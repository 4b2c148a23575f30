"""A keyed function as a chain of secret states: HMAC's inner and outer, or a keyed sponge's one."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from crypto_fpga.attacks.contract import Bytes, Target
from crypto_fpga.catalog import algorithms
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.keying import Keying
from crypto_fpga.message import Message, envelope, padded
from host.verify.chains import hmac_pads
from protocol.errors import InputError


def _target(algorithm: HashFunction) -> type[Target] | None:
    """That of the `attack.py` beside the algorithm."""
    package = type(algorithm).__module__.rpartition(".")[0]
    if not (package.startswith("crypto_fpga.algorithms.") and find_spec(f"{package}.attack")):
        return None
    found: type[Target] = import_module(f"{package}.attack").TARGET
    return found


class Construction:
    """`names` has one for each state. `tag_bytes` is by default the digest's length."""

    def __init__(self, algorithm: HashFunction, hmac: bool, tag_bytes: int | None = None):
        if not (target := _target(algorithm)):
            families = sorted({each.family for each in algorithms().values() if _target(each)})
            raise InputError(
                f"There is no attack on {algorithm.name}, only on {' and '.join(families)}. "
                "`checker leakage` tests any core."
            )
        if hmac == ("key" in algorithm.takes):
            advice = "has a key of its own. Drop" if hmac else "has no key of its own. Add"
            raise InputError(f"{algorithm.name} {advice} --hmac.")
        if hmac and algorithm.keying.given:
            raise InputError("An HMAC takes a plain hash. Give its key with --key, and no more.")
        self.algorithm, self.hmac, self.target = algorithm, hmac, target(algorithm)
        self.names = ["inner", "outer"] if hmac else ["keyed"]
        self.tag_bytes = algorithm.digest_bits // 8 if tag_bytes is None else tag_bytes
        most = (algorithm.digest_bits if hmac else algorithm.offered_bits) // 8
        if not 4 <= self.tag_bytes <= most:
            raise InputError(
                f"A tag of {algorithm.name} has from 4 to {most} bytes here, and these have "
                f"{self.tag_bytes}. Check the algorithm's name."
            )
        self._padding = cache(self._padding_of)

    def prefixes(self, key: bytes) -> list[bytes]:
        """The blocks that make each state."""
        if self.hmac:
            return list(hmac_pads(self.algorithm, key))
        return [envelope(self.algorithm.keyed(Keying(key)), Message.of(b"")).before]

    def blocks(self, inputs: Bytes) -> Bytes:
        """For each row, the padded blocks that follow a state."""
        padding = self._padding(inputs.shape[1])
        return np.hstack([inputs, np.broadcast_to(padding, (len(inputs), len(padding)))])

    def through(self, states: list[bytes], messages: Bytes) -> Bytes:
        """What these first states make of the messages: the next one's inputs, or the tags."""
        for state in states:
            messages = self.target.finish(state, self.blocks(messages))
            if self.hmac:
                messages = messages[:, : self.algorithm.digest_bits // 8]
        return messages[:, : self.tag_bytes] if len(states) == len(self.names) else messages

    def tag(self, states: list[bytes], message: bytes) -> bytes:
        return self.through(states, np.frombuffer(message, np.uint8)[None]).tobytes()

    def _padding_of(self, size: int) -> Bytes:
        before = len(self.prefixes(b"")[0])
        if self.hmac:
            algorithm, message = self.algorithm, Message.of(bytes(before + size))
        else:
            algorithm = self.algorithm.keyed(Keying(b""))
            message = Message.of(bytes(size)).with_output(8 * self.tag_bytes)
        whole = b"".join(run for run, _ in padded(algorithm, message))
        return np.frombuffer(whole[before + size :], np.uint8)
