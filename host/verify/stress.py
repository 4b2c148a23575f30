"""Running known answers again at a core's own ports, as harshly as its interface allows.

A link resets the core before each message and never stalls it, which hides whole kinds of bug.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from random import Random
from typing import NamedTuple

from boards.simulation.board import Simulation
from crypto_fpga.catalog import CoreSpec
from host.driver.runners import simulated
from host.verify.repeat import EARLIER_MESSAGES, SHORT_BITS, Circumstances, advice, find_repeat
from host.verify.rules import require_rules
from host.verify.vectors import Vector
from protocol.errors import BoardError
from protocol.link import Link

SAMPLE_VECTORS = 64
# Never, often and mostly. Each is a run of the whole sample.
STALL_CHANCES = (0, 0.25, 0.75)
# Only the first messages meet the registers as they power up, so these further runs are short.
POWER_UPS, POWER_UP_VECTORS = 16, 2
MAX_SEED = 2**31 - 1


class StressFailure(NamedTuple):
    """A vector's place in the list, the core's digest of it, and how it was run."""

    number: int
    digest: bytes
    seen: Circumstances


def stress(
    spec: CoreSpec, vectors: Sequence[Vector], seed: int, command: Sequence[str]
) -> Iterator[list[StressFailure]]:
    """The failures of each run. `command` is that of the whole verification."""
    random = Random(seed)
    sample = _sample(vectors, random)
    runs = [(chance, len(sample)) for chance in STALL_CHANCES]
    is_random = spec.user is None or spec.user.promises.any_initial_state
    if is_random:
        runs += [(0, min(len(sample), POWER_UP_VECTORS))] * POWER_UPS
    for number, (chance, count) in enumerate(runs if sample else []):
        power_up = (seed + number) % MAX_SEED + 1 if is_random else 0
        simulation = Simulation(stall_chance=chance, seed=power_up)
        order = random.sample(sample, count)
        if _has_rules(spec, number):
            watched = sorted((vectors[index] for index in order), key=partial(_interest, spec))
            require_rules(spec, [each.message for each in watched], simulation)
        yield _run(spec, vectors, order, simulation, command)


def in_a_row(spec: CoreSpec, vectors: Sequence[Vector]) -> list[StressFailure]:
    """The failures of one run whose only harshness is that the messages follow each other."""
    random = Random(0)
    sample = _sample(vectors, random)
    return _run(spec, vectors, random.sample(sample, len(sample)), Simulation(), ())


def _sample(vectors: Sequence[Vector], random: Random) -> list[int]:
    short = [
        index
        for index, each in enumerate(vectors)
        if max(each.message.bits, 8 * len(each.digest)) <= SHORT_BITS
    ]
    # The shortest and the longest are the likeliest to go wrong.
    short.sort(key=lambda index: vectors[index].message.bits)
    inner = short[1:-1]
    others = random.sample(inner, min(len(inner), SAMPLE_VECTORS - 2))
    return list({*short[:1], *short[-1:], *others})


def _has_rules(spec: CoreSpec, run_number: int) -> bool:
    """A link never stalls, so one run shows all of a `link` core."""
    if spec.user is None:
        return False
    return run_number < (1 if spec.user.manifest.has_own_link else len(STALL_CHANCES))


def _interest(spec: CoreSpec, vector: Vector) -> tuple[bool, bool]:
    """Not all may be watched: first the brief vectors, and of those the ones at a block's edge."""
    block_bits, output_block_bits = spec.algorithm.block_bits, spec.algorithm.output_block_bits
    bits, output_bits = vector.message.bits, 8 * len(vector.digest)
    is_brief = max(bits, output_bits) <= max(3 * block_bits, 512)
    is_at_edge = bits % block_bits == 0 or output_bits > (output_block_bits or output_bits)
    return not is_brief, not is_at_edge


def _run(
    spec: CoreSpec,
    vectors: Sequence[Vector],
    order: list[int],
    simulation: Simulation,
    command: Sequence[str],
) -> list[StressFailure]:
    messages = [vectors[index].message for index in order]
    digests: list[bytes] = []

    def seen(position: int) -> Circumstances:
        return Circumstances(simulation, messages[:position][-EARLIER_MESSAGES:], command)

    fault = None
    try:
        with closing(simulated(spec, Link.PORTS, simulation)) as runner:
            for _, digest, _ in runner.run(messages, back_to_back=True):
                digests.append(digest)
    except BoardError as error:
        fault = error
    failures = [
        StressFailure(index, digest, seen(position))
        for position, (index, digest) in enumerate(zip(order, digests))
        if digest != vectors[index].digest
    ]
    if fault and not failures:
        vector = vectors[order[len(digests)]]
        found = find_repeat(spec, Link.PORTS, vector.message, vector.digest, seen(len(digests)))
        lines = [str(fault), found.cause(spec, Link.PORTS), *advice(found)]
        raise BoardError("\n".join(filter(None, lines)))
    # Whatever follows the first may only be its consequence.
    return failures[:1]
