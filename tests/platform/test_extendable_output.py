"""Extendable output on every link and generated architecture, against `hashlib`."""

import hashlib
import tracemalloc
from dataclasses import replace
from random import Random

import pytest

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard
from boards.tools.verilator.build import build_model
from boards.tools.verilator.model import Model
from crypto_fpga.catalog import find_algorithm
from crypto_fpga.core import Core
from crypto_fpga.external.algorithm import load_algorithm
from crypto_fpga.interfaces.pieces import PieceCounter
from crypto_fpga.message import MAX_OUTPUT_BYTES, padded
from crypto_fpga.model import model_digest
from crypto_fpga.top.core import core_design
from crypto_fpga.top.link import link_design
from host import BoardError, Checker, Cycles, InputError, Link, Message, Simulation
from host.driver.device import Device
from protocol import commands
from protocol.commands import MAX_ARGUMENT, Feature, Opcode, SocRegister
from protocol.ftdi import FT2232H
from protocol.link import WIRED_LINKS

FIPS_202 = ["sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "shake256"]


def shake(name, data, bits):
    """FIPS 202 fills each byte from its lowest bit."""
    size = (bits + 7) // 8
    whole = hashlib.new(name.replace("shake", "shake_"), data).digest(size)
    return (int.from_bytes(whole, "little") % (1 << bits)).to_bytes(size, "little")


def squeeze(checker, bits, data=b"abc"):
    return checker.hash(Message.of(data).with_output(bits))


@pytest.mark.parametrize("link", WIRED_LINKS)
@pytest.mark.parametrize("name", ["shake128", pytest.param("shake256", marks=pytest.mark.full)])
def test_random_messages_and_lengths_agree_with_hashlib(name, link):
    random, rate = Random(f"{name} {link}"), find_algorithm(name).block_bits
    edges = [blocks * rate + off for blocks in (1, 2) for off in (-16, -1, 0, 1, 16)]
    lengths = [1, *edges, *(random.randint(1, 6 * rate) for _ in range(100))]
    cases = [(random.randbytes(random.randrange(rate // 2)), bits) for bits in lengths]
    with Checker(name, link=link) as checker:
        results = checker.hash_many(Message.of(data).with_output(bits) for data, bits in cases)
        for (data, bits), result in zip(cases, results, strict=True):
            assert result.digest == shake(name, data, bits)
            permutations = 8 * len(data) // rate + 1 + (bits - 1) // rate
            assert result.cycles.core == 24 * permutations


@pytest.mark.parametrize(
    "core, link, bits, cycles",
    [
        ("shake128", "classic", 1344, Cycles(total=528, core=24, input=252, output=252)),
        ("shake128", "classic", 1345, Cycles(total=555, core=48, input=252, output=255)),
        ("shake128", "two-cycle", 4032, Cycles(total=744, core=72, input=168, output=504)),
        # Both further permutations hide behind the fetching of the block before.
        ("shake128", "stream", 4032, Cycles(84 + 1 + 24 + 252, core=72, input=84, output=252)),
        # Here the fetching hides instead. Handing a block over takes a cycle.
        ("ascon-xof128", "stream", 256, Cycles(4 + 1 + 12 + 3 * 13 + 4, 48, input=4, output=16)),
    ],
)
def test_cycles_of_squeezing(core, link, bits, cycles):
    with Checker(core, link=link) as checker:
        assert squeeze(checker, bits).cycles == cycles


@pytest.mark.parametrize("link", [Link.TWO_CYCLE, Link.STREAM])
@pytest.mark.parametrize("architecture, each", [("x5", 3), ("x12", 1), ("x2-PPL3", 18)])
def test_generated_cores_do_only_the_permutations_that_are_needed(architecture, each, link):
    with Checker(f"ascon-xof128:{architecture}", link=link) as checker:
        assert checker.spec.architecture.cycles.per_output_block == each
        for bits, blocks in [(1, 1), (64, 1), (65, 2), (640, 10), (8, 1)]:
            cycles = squeeze(checker, bits).cycles
            assert cycles.core == each * blocks
            assert link.overlaps or cycles.total == cycles.input + cycles.core + cycles.output


@pytest.mark.parametrize("words", [MAX_ARGUMENT, MAX_ARGUMENT + 1, 84 * 49 + 1, 84 * 98 + 1])
def test_output_longer_than_one_command(words):
    with Checker("shake128") as checker:
        assert squeeze(checker, 16 * words).digest == shake("shake128", b"abc", 16 * words)


def test_argument_cannot_spill_into_the_opcode():
    with pytest.raises(ValueError, match="FETCH is at most 4095"):
        commands.command(Opcode.FETCH, 4096)
    with pytest.raises(ValueError, match="variant"):
        commands.start(variant=8)


def test_a_mebibyte_takes_a_few_copies_of_itself():
    size = 1 << 20
    with Checker("shake128", link="stream") as checker:
        tracemalloc.start()
        result = squeeze(checker, 8 * size)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert result.digest == hashlib.shake_128(b"abc").digest(size)
    assert result.cycles == Cycles(109 + size // 2, 24 * -(-size // 168), 84, size // 2)
    assert peak < 5 * size


@pytest.mark.parametrize("link", [Link.CLASSIC, Link.STREAM])
def test_usb_stalls_change_no_count(link):
    messages = [Message.of(b"abc").with_output(bits) for bits in (8, 3000, 140_000, 1344)]

    def measure(**choices):
        with Checker("shake128", link=link, simulation=Simulation(**choices)) as checker:
            return list(checker.hash_many(messages))

    assert measure(chip=FT2232H, stall_chance=0.02, stall_cycles=700, seed=1) == measure()


@pytest.mark.parametrize("data, word", [(b"abc", "digest word 1"), (bytes(500), "input word 85")])
def test_failed_job_still_gives_its_whole_reply(data, word):
    with Checker("shake128") as checker:
        checker.device.write(SocRegister.WATCHDOG_CYCLES, 10)
        with pytest.raises(BoardError, match=f"hangs.*{word}"):
            squeeze(checker, 200_000, data)
        checker.device.write(SocRegister.WATCHDOG_CYCLES, 100)
        assert squeeze(checker, 2000).digest == shake("shake128", b"abc", 2000)
        assert checker.device.session.retries == 0


def test_control_fpga_that_cannot_squeeze_is_named(monkeypatch):
    def read(device, *registers, read=Device.read):
        mask = {SocRegister.FEATURES: ~int(Feature.EXTENDABLE_OUTPUT)}
        return [n & mask.get(at, -1) for at, n in zip(registers, read(device, *registers))]

    monkeypatch.setattr(Device, "read", read)
    with pytest.raises(BoardError, match="load it again"):
        Checker("shake128")


def test_impossible_lengths_are_refused():
    for bits in (0, 8 * MAX_OUTPUT_BYTES + 1):
        with pytest.raises(InputError, match="from 1 bit to 16 MiB"):
            Message.of(b"").with_output(bits)
    with Checker("sha256") as checker:
        with pytest.raises(InputError, match="does not extend"):
            squeeze(checker, 512)
        assert squeeze(checker, 256).digest == hashlib.sha256(b"abc").digest()


@pytest.mark.parametrize("link", [pytest.param(Link.CLASSIC, marks=pytest.mark.full), Link.STREAM])
def test_one_design_serves_all_of_fips_202(link):
    random, designs = Random(202), set()
    for name in FIPS_202:
        with Checker(f"{name}:fips202", link=link) as checker:
            designs.add(checker.setup.design_hash)
            rate = checker.algorithm.block_bits
            for size in (0, rate // 8 - 1, rate // 8, 500):
                data = random.randbytes(size)
                if name.startswith("shake"):
                    result, expected = squeeze(checker, 2 * rate, data), shake(name, data, 2 * rate)
                else:
                    result, expected = checker.hash(data), hashlib.new(name, data).digest()
                assert result.digest == expected
                assert result.cycles.core == 24 * (8 * size // rate + 1 + name.startswith("shake"))
    assert len(designs) == 1


class NarrowOutput(Core):
    """Another core, with its output block handed out in beats of 64 bits."""

    def __init__(self, wide):
        super().__init__(wide.input_bits, 64)
        outer, inner = self.lanes[0], wide.lanes[0]
        taken = outer.digest_valid & outer.digest_ready
        beats = PieceCounter(wide.output_bits // 64, outer.init, taken)
        self.submodules += wide, beats
        inputs = outer.inputs() | {"digest_ready": taken & beats.finishes}
        outputs = inner.outputs() | {"digest": beats.piece_of(inner.digest)}
        self.comb += [port.eq(inputs[name]) for name, port in inner.inputs().items()]
        self.comb += [port.eq(outputs[name]) for name, port in outer.outputs().items()]
        self.comb += self.busy.eq(wide.busy)


@pytest.mark.parametrize("link", [Link.TWO_CYCLE, Link.STREAM])
def test_core_may_give_an_output_block_in_beats(link):
    spec = find_core("shake128")
    narrow = replace(spec.architecture, build=lambda: NarrowOutput(spec.architecture.build()))
    design = link_design(replace(spec, architecture=narrow), link)
    device = Device(SimulatedBoard(build_model(design), Simulation()))
    lengths = [64, 1344, 1345, 2688, 5000]
    messages = [Message.of(b"abc").with_output(bits) for bits in lengths]
    replies = device.hash(spec.framing, 0, link, messages)
    for bits, (digest, report) in zip(lengths, replies, strict=True):
        assert digest == shake("shake128", b"abc", bits)
        assert report.core == 24 * -(-bits // 1344)
        assert link.overlaps or report.total == report.input + report.core + report.output


@pytest.mark.parametrize("architecture", ["x2-PPL3", "mu2"])
def test_lanes_squeeze_side_by_side_whatever_their_pace(architecture):
    spec, random = find_core(f"ascon-xof128:{architecture}"), Random(architecture)
    model = Model.of(core_design(spec))

    def feed(lane):
        """Sets the lane's inputs, and yields for each cycle."""
        for _ in range(8):
            size = 8 * random.randint(1, 5)
            message = Message.of(random.randbytes(random.randrange(30))).with_output(8 * size)
            data = b"".join(run for run, _ in padded(spec.algorithm, message))
            yield from cycle(lane, init=1)
            for start in range(0, len(data), 8):
                block = int.from_bytes(data[start : start + 8])
                beat = {"data": block, "first": start == 0, "last": start + 8 == len(data)}
                yield from transfer(lane, "valid", "ready", **beat)
            output = b""
            while len(output) < size:
                output += (yield from transfer(lane, "digest_ready", "digest_valid")).to_bytes(8)
            assert output == model_digest(spec.algorithm, message)

    def transfer(lane, ours, theirs, **inputs):
        for _ in range(1000):
            willing = random.random() < 0.6
            seen = yield from cycle(lane, **{ours: willing}, **inputs)
            if willing and seen[theirs]:
                return seen["digest"]
        pytest.fail(f"lane {lane} hangs")

    def cycle(lane, **inputs):
        for name, value in ({"init": 0, "valid": 0, "digest_ready": 0} | inputs).items():
            model[f"{name}_{lane}"] = int(value)
        seen = {name: model[f"{name}_{lane}"] for name in ("ready", "digest_valid", "digest")}
        yield True
        return seen

    lanes = [feed(lane) for lane in range(spec.architecture.streams)]
    while lanes := [lane for lane in lanes if next(lane, False)]:
        model.tick()


def test_own_algorithm_can_extend(tmp_path):
    path = tmp_path / "own.py"
    path.write_text(
        "import hashlib\n"
        "from crypto_fpga.external.algorithm import OwnAlgorithm\n"
        "class Mine(OwnAlgorithm):\n"
        "    name, block_bits, digest_bits, output_block_bits = 'mine', 64, 128, 64\n"
        "    def reference(self, message, length_bits, output_bytes):\n"
        "        return hashlib.shake_256(message).digest(output_bytes)\n"
        "ALGORITHMS = [Mine()]\n"
    )
    algorithm, whole = load_algorithm(path), hashlib.shake_256(b"abc").digest(40)
    assert model_digest(algorithm, Message.of(b"abc")) == whole[:16]
    odd = model_digest(algorithm, Message.of(b"abc").with_output(316))
    assert odd == whole[:39] + bytes([whole[39] & 0xF0])
