"""BLAKE-256 with two messages in flight, driven cycle by cycle at the core's own ports."""

from itertools import count, islice, product, repeat
from random import Random

import pytest

from boards.benches.ports import PortBench
from boards.benches.streams import NO_PAUSES, Pauses
from boards.cores import find_core
from boards.tools.verilator.model import Model
from crypto_fpga.message import padded
from crypto_fpga.model import model_digest
from crypto_fpga.top.core import core_design
from host.measurement import Scope
from host.synthesis.scopes import measure_scope, scope_design
from host.verify.known_answers import sample_message, shipped_vectors

CORE = find_core("blake256:fastest")
TURN_CYCLES, BLOCK_BEATS, DIGEST_BEATS = 58, 8, 4
DEADLINE_CYCLES = 5000
VECTORS = {each.message.bits: each for each in shipped_vectors(CORE.algorithm)[0].vectors}
EMPTY, ONE_BLOCK, SPILLING, TWO_BLOCKS, THREE_BLOCKS = LENGTHS = (0, 8, 448, 512, 1024)


class Bench:
    """Sends messages without `init` between them, and collects what comes out."""

    def __init__(self):
        self.model = Model.of(core_design(CORE), seed=1)

    def put(self, **ports):
        for name, value in ports.items():
            self.model[f"{name}_0"] = value

    def sending(self, lengths, gaps=()):
        """Yields for each clock edge. The beats are late by the cycles in `gaps`."""
        gaps = iter(gaps)
        for bits in lengths:
            data = b"".join(run for run, _ in padded(CORE.algorithm, VECTORS[bits].message))
            while not self.model["ready_0"]:
                yield
            yield
            self.put(length=bits)
            for at in range(0, len(data), 8):
                yield from range(next(gaps, 0))
                beat = int.from_bytes(data[at : at + 8])
                self.put(data=beat, last=at >= len(data) - 8 * BLOCK_BEATS, valid=1)
                while not self.model["ready_0"]:
                    yield
                yield
                self.put(valid=0, data=beat ^ 0xFF)

    def run(self, source, digests, readiness=(), cycles=DEADLINE_CYCLES):
        """After `init`: the output until so many `digests` are out, or so many `cycles` over.

        `readiness` has `digest_ready` for the first cycles, after which it is high.
        """
        self.put(init=1, valid=0, digest_ready=0)
        self.model.tick()
        self.put(init=0)
        output, readiness = b"", iter(readiness)
        for _ in range(cycles):
            if next(source, "over") == "over":
                self.put(valid=0)
            is_ready = next(readiness, True)
            self.put(digest_ready=is_ready)
            if is_ready and self.model["digest_valid_0"]:
                output += self.model["digest_0"].to_bytes(8)
            self.model.tick()
            if len(output) == 8 * DIGEST_BEATS * digests:
                break
        return output

    def check(self, lengths, gaps=(), readiness=()):
        output = self.run(self.sending(lengths, gaps), len(lengths), readiness)
        assert output == b"".join(VECTORS[bits].digest for bits in lengths)


@pytest.fixture(scope="module")
def bench():
    return Bench()


def test_a_row_of_64_byte_messages_takes_one_turn_each():
    counted = measure_scope(CORE, Scope.AXIS)
    assert counted.period_cycles == counted.cycles_per_block == TURN_CYCLES


def test_digests_come_in_order_for_any_three_lengths(bench):
    for lengths in product(LENGTHS, repeat=3):
        bench.check(lengths)


@pytest.mark.parametrize("second", [ONE_BLOCK, TWO_BLOCKS])
def test_the_next_message_may_come_in_any_cycle(bench, second):
    for late_beat, cycles in product((BLOCK_BEATS, 2 * BLOCK_BEATS), range(2 * TURN_CYCLES)):
        bench.check([TWO_BLOCKS, second, EMPTY], gaps=[0] * late_beat + [cycles])


@pytest.mark.parametrize("second", [ONE_BLOCK, TWO_BLOCKS])
def test_digests_may_be_left_for_any_time(bench, second):
    for start in range(2 * TURN_CYCLES, 5 * TURN_CYCLES):
        bench.check([TWO_BLOCKS, second, EMPTY, SPILLING], readiness=[False] * start)


def test_pauses_on_both_ports(bench):
    random = Random(1)
    for chance in (0.02, 0.1, 0.9) * 20:
        bench.check(
            random.choices(LENGTHS, k=8),
            (random.choice([0] * 12 + [1, 2, random.randrange(TURN_CYCLES)]) for _ in count()),
            (random.random() < chance for _ in count()),
        )


def test_a_digest_never_waits_for_the_next_messages_input(bench):
    for cycles in range(2 * BLOCK_BEATS + 2, 2 * TURN_CYCLES):
        source = islice(bench.sending([TWO_BLOCKS, THREE_BLOCKS]), cycles)
        output = bench.run(source, 1, cycles=2 * TURN_CYCLES + 15)
        assert output == VECTORS[TWO_BLOCKS].digest


@pytest.mark.parametrize("is_taken", [True, False])
def test_init_in_any_cycle_leaves_nothing_of_the_abandoned_messages(bench, is_taken):
    for cycles in range(4 * TURN_CYCLES):
        lengths = [TWO_BLOCKS, ONE_BLOCK, THREE_BLOCKS]
        bench.run(bench.sending(lengths), len(lengths), repeat(is_taken), cycles)
        bench.check([SPILLING, ONE_BLOCK])


@pytest.mark.parametrize("pauses", [NO_PAUSES, Pauses(0.4, longest=3)])
def test_every_length_up_to_three_blocks_behind_hardware_padding(pauses):
    """There a length is known only as its message ends, which the block counter must follow."""
    messages = [sample_message(8 * size) for size in range(3 * 64 + 1)]
    ports = PortBench(scope_design(CORE, Scope.AXIS), CORE)
    digests = [result.digest for result in ports.results([messages], pauses)]
    assert digests == [model_digest(CORE.algorithm, message) for message in messages]
