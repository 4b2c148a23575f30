"""Tuned cores, abandoned or kept waiting in every cycle."""

from itertools import islice

import pytest

from boards.cores import find_core
from boards.tools.verilator.model import Model
from crypto_fpga.message import padded
from crypto_fpga.top.core import core_design
from host.verify.known_answers import shipped_vectors

DEADLINE_CYCLES = 5000
QUICK = ["sha256:best", "sm3:best", "luffa256:best", "ascon-hash256:best", "shabal256:best-link"]
OTHERS = ["sha256:retimed", "sha512:best", "sha224:best", "cubehash256-r2:best"]
CORES = [*QUICK, *(pytest.param(core, marks=pytest.mark.full) for core in OTHERS)]


class Bench:
    """A core from random registers, and a known answer of two blocks."""

    def __init__(self, core):
        spec = find_core(core)
        design, algorithm = core_design(spec), spec.algorithm
        self.model, self.cycles = Model.of(design, seed=1), spec.architecture.cycles
        vectors = shipped_vectors(algorithm)[0].vectors
        self.vector = next(each for each in vectors if each.message.bits == algorithm.block_bits)
        data = b"".join(run for run, _ in padded(algorithm, self.vector.message))
        size, self.digest_bytes = design.inputs["data_0"] // 8, design.outputs["digest_0"] // 8
        self.beats = [int.from_bytes(data[at : at + size]) for at in range(0, len(data), size)]

    def put(self, **ports):
        for name, value in ports.items():
            self.model[f"{name}_0"] = value

    def hashing(self, late_beat=None, gap=0):
        """Yields for each clock edge, and checks the digest. One beat is `gap` cycles late."""
        self.put(init=1, valid=0, digest_ready=0)
        yield
        self.put(init=0)
        for number, beat in enumerate(self.beats):
            self.put(valid=0, data=beat ^ 0xFF)
            yield from range(gap if number == late_beat else 0)
            is_first = number < len(self.beats) // 2
            self.put(data=beat, first=is_first, last=not is_first, valid=1)
            while not self.model["ready_0"]:
                yield
            yield
        self.put(valid=0, digest_ready=1)
        digest = b""
        while len(digest) < len(self.vector.digest):
            if self.model["digest_valid_0"]:
                digest += self.model["digest_0"].to_bytes(self.digest_bytes)
            yield
        assert digest.startswith(self.vector.digest)

    def run(self, edges):
        for cycle, _ in enumerate(edges):
            assert cycle < DEADLINE_CYCLES
            self.model.tick()


@pytest.mark.parametrize("core", CORES)
def test_init_in_any_cycle_leaves_nothing_of_the_abandoned_message(core):
    bench = Bench(core)
    for cycles in range(1, bench.cycles.busy_cycles(2) + 20):
        bench.run(islice(bench.hashing(), cycles))
        bench.run(bench.hashing())


@pytest.mark.parametrize("core", CORES)
def test_a_block_may_start_or_end_late_by_any_number_of_cycles(core):
    bench = Bench(core)
    for late_beat in (len(bench.beats) // 2, len(bench.beats) - 1):
        for gap in range(bench.cycles.per_block + 4):
            bench.run(bench.hashing(late_beat, gap))
