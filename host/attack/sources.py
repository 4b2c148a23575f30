"""Where traces come from: a simulated core or a board. Only this module knows a key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from boards.benches.traces import TraceBench
from boards.cores import find_core
from crypto_fpga.attacks.contract import Bytes
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.keying import from_hex
from crypto_fpga.model import model_digests
from host.attack.analysis import Chunk
from host.attack.construction import Construction
from host.attack.request import AttackRequest
from host.leakage.benches import require_right_digests
from host.leakage.oscilloscope import HELD_TRACES, Oscilloscope
from host.leakage.schedule import Batch, batches

_KEY_BYTES = 32


def key_of(algorithm: HashFunction, request: AttackRequest) -> bytes:
    if request.key is not None:
        key = from_hex(request.key, "key")
    elif algorithm.keying.key is not None:
        key = algorithm.keying.key
    else:
        key = np.random.default_rng([request.seed, *b"key"]).bytes(_KEY_BYTES)
    if request.hmac and 8 * len(key) > algorithm.block_bits:
        (key,) = model_digests(algorithm, [key])
    return key


class Victim:
    """The hashes that a device with the request's key computes, for the seed's messages."""

    def __init__(self, algorithm: HashFunction, request: AttackRequest):
        self.request, self.construction = request, Construction(algorithm, request.hmac)
        self._prefixes = self.construction.prefixes(key_of(algorithm, request))
        self.states = list(map(self.construction.target.state_after, self._prefixes))
        self.sizes = [request.message_bytes]
        if request.hmac:
            inputs = request.message_bytes, algorithm.digest_bits // 8
            self.sizes = [len(prefix) + size for prefix, size in zip(self._prefixes, inputs)]

    def generator(self, batch: Batch, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.request.seed, batch.start, *purpose.encode()])

    def hashes(self, batch: Batch) -> tuple[Bytes, list[Bytes], list[Bytes]]:
        """The messages; and for each hash of a trace, what the core is given and must give.

        The first row is no part of the batch. It leaves a simulated core as a message would.
        """
        shape = batch.size + 1, self.request.message_bytes
        messages = self.generator(batch, "messages").integers(256, size=shape, dtype=np.uint8)
        if not self.request.hmac:
            return messages, [messages], [self.construction.through(self.states, messages)]
        given, digests = [], [messages]
        for prefix in self._prefixes:
            pads = np.tile(np.frombuffer(prefix, np.uint8), (len(messages), 1))
            given.append(np.hstack([pads, digests[-1]]))
            found = model_digests(self.construction.algorithm, map(bytes, given[-1]))
            digests.append(np.frombuffer(b"".join(found), np.uint8).reshape(len(messages), -1))
        return messages, given, digests[1:]


@dataclass(frozen=True)
class KeyedSimulator:
    """All that a worker needs. `algorithm` is a name for `find_core`."""

    bench: TraceBench
    algorithm: str
    request: AttackRequest

    def chunks(self, some: Sequence[Batch]) -> list[Chunk]:
        """Every cycle is a sample: what crosses a port is known to an attacker, or constant."""
        victim = Victim(find_core(self.algorithm).algorithm, self.request)
        library, chunks = self.bench.library(), []
        for batch in some:
            messages, given, digests = victim.hashes(batch)
            seed = int(victim.generator(batch, "masks").integers(2**63))
            found = self.bench.run(library, given, seed if self.request.masks else None, True)
            require_right_digests(self.bench.core, given, digests, found.digests)
            samples = found.samples[1:].astype(np.float32)
            noise = victim.generator(batch, "noise").standard_normal(samples.shape, np.float32)
            samples += np.float32(self.request.noise) * noise
            chunks.append(Chunk(samples, messages[1:], found.digests[-1][1:]))
        return chunks


def equally_long(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """As long as the first, since a core's cycles may depend on its data."""
    width = 0
    for chunk in chunks:
        width = width or chunk.samples.shape[1]
        if lacking := width - chunk.samples.shape[1]:
            samples = np.pad(chunk.samples, [(0, 0), (0, max(lacking, 0))])[:, :width]
            chunk = chunk._replace(samples=samples)
        yield chunk


def captured(scope: Oscilloscope, victim: Victim, traces: int) -> Iterator[Chunk]:
    """The checker holds each digest of the board to the model's."""
    for batch in batches(0, traces):
        messages, given, digests = victim.hashes(batch)
        for start in range(1, batch.size + 1, HELD_TRACES):
            held = slice(start, start + HELD_TRACES)
            samples, _ = scope.traces([each[held] for each in given])
            yield Chunk(samples, messages[held], digests[-1][held])
