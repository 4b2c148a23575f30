"""What the pipelined cores of BLAKE and Skein must survive."""

from dataclasses import replace
from random import Random

import pytest

from boards.benches.ports import PortBench
from boards.cores import find_core
from crypto_fpga.algorithms.blake.cores import Blake256
from crypto_fpga.interfaces import padder
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from crypto_fpga.model.interpreted import interpreted_digest
from crypto_fpga.top.axis import axis_design
from crypto_fpga.top.core import core_design
from crypto_fpga.word import Word
from host.verify.known_answers import shipped_vectors

BLAKES = ["blake256:best", "blake256:best-link", "blake256:low-area"]
CORES = [*BLAKES, "skein512-256:low-area"]


@pytest.fixture(scope="module", params=CORES)
def bench(request):
    spec = find_core(request.param)
    return PortBench(core_design(spec), spec)


def assert_hashes(bench, random, per_lane, pause_chance=0.0):
    vectors = [v for v in shipped_vectors(bench.spec.algorithm)[0].vectors if v.message.bits < 2100]
    lanes = [random.sample(vectors, per_lane) for _ in range(bench.spec.architecture.streams)]
    digests, _ = bench.run([[v.message for v in lane] for lane in lanes], pause_chance)
    assert digests == [[v.digest for v in lane] for lane in lanes]


@pytest.mark.parametrize("pause_chance", [0.04, 0.9, 0.975])
def test_any_word_may_be_late(bench, pause_chance):
    """With these chances about one word of a block is late, or a block takes as long to arrive
    as to hash."""
    assert_hashes(bench, Random(1), per_lane=8, pause_chance=pause_chance)


def test_init_abandons_a_message_in_any_cycle(bench):
    random = Random(2)
    for cycles in (*range(24), *random.sample(range(24, 700), 16)):
        for lane in range(bench.spec.architecture.streams):
            bench.model[f"init_{lane}"] = 1
        bench.model.tick()
        for lane in range(bench.spec.architecture.streams):
            inputs = {"init": 0, "valid": 1, "first": 1, "last": cycles % 2, "length": 300}
            for name, value in inputs.items():
                bench.model[f"{name}_{lane}"] = value
        for _ in range(cycles):
            bench.model.tick()
        assert_hashes(bench, random, per_lane=1)


@pytest.mark.parametrize("core", BLAKES)
def test_blake_counter_carries_into_its_high_word(core):
    """A carry takes 512 MiB, so the core and the model both start with blocks already counted."""
    skipped = 22 * 2**23 - 2

    class Resumed(Blake256):
        def initial(self):
            return super().initial() | {"counter": [Word(skipped + 1, 55), Word(0, 1)]}

        def load(self, state, at):
            loaded = super().load(state, at)
            # The interleaved core does not ask its counter about a message's first block.
            if core == "blake256:best" and int(at.first):
                loaded["v"][8:] = self.lower_rows(Word(self.block_bits, 64))
            return loaded

    spec = find_core(core)
    design = core_design(spec)
    ((name, text),) = design.files.items()
    text = text.replace("blocks <= 55'd0;", f"blocks <= 55'd{skipped};")
    tail = bytes(range(200))
    message = Message(512 * skipped + 8 * len(tail), lambda: [tail])
    lanes = spec.architecture.streams

    digests, _ = PortBench(replace(design, files={name: text}), spec).run([[message]] * lanes)

    assert digests == [[interpreted_digest(Resumed(), message)]] * lanes


@pytest.mark.parametrize("core", BLAKES)
@pytest.mark.parametrize("pause_chance", [0, 0.05])
def test_blake_may_learn_the_length_with_any_beat(core, pause_chance):
    """Behind hardware padding, the serial core has by then started the block with a wrong count."""
    spec, random = find_core(core), Random(3)
    messages = [Message.of(random.randbytes(size)) for size in range(140)]

    (digests,), _ = PortBench(axis_design(spec), spec).run([messages], pause_chance)

    assert digests == [model_digest(spec.algorithm, each) for each in messages]


def test_the_padders_count_carries_between_its_two_chains(monkeypatch):
    """With the real chains that takes 8 GiB."""
    monkeypatch.setattr(padder, "_CHAIN_BITS", 4)
    spec = find_core("blake256:best")
    messages = [Message.of(bytes(size)) for size in (*range(120, 137), 256, 700)]

    (digests,), _ = PortBench(axis_design(spec), spec).run([messages], pause_chance=0.3)

    assert digests == [model_digest(spec.algorithm, each) for each in messages]


@pytest.mark.full
@pytest.mark.parametrize("core", ["blake256:dsp", "skein512-256:dsp"])
def test_the_adders_land_in_dsp_blocks(cli, core):
    (result,) = cli("synth", core, "--target", "xc7", "--json").json

    assert result["dsps"] == 12
    # BLAKE's count of blocks takes 14, and two short counters one each. An adder would take eight.
    assert result["cells"].get("CARRY4", 0) <= 16
