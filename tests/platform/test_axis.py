"""The scope `axis` pads as the host does."""

import hashlib
import random

import pytest

from boards.benches.ports import PortBench
from boards.cores import find_core
from crypto_fpga.catalog import algorithms
from crypto_fpga.external.algorithm import OwnAlgorithm
from crypto_fpga.interfaces import padder
from crypto_fpga.interfaces.padder_rule import padding_rule
from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from crypto_fpga.top.axis import axis_design
from protocol.errors import InputError
from tests.matrix import case, written_cores

# Each kind of padding: a count of bits or of blocks, a marker of several bytes or none, a trailer
# of several blocks or in the message's last word, a core that needs the length, several sizes.
QUICK = (
    *(
        "sha256",
        "shake128",
        "groestl256:best",
        "keccak256:fastest",
        "blake2s256:best",
        "keccak256-r2",
        "hamsi256",
        "shavite256",
    ),
    *("blake2s256", "jh224:any-size"),
)
# Each algorithm has a padder of its own.
EVERY = dict.fromkeys([*QUICK, *algorithms(), *(core for core, _ in written_cores(["axis"]))])


@pytest.mark.parametrize("name", algorithms())
def test_the_rule_gives_the_padding_of_random_lengths(name):
    algorithm, chance = algorithms()[name], random.Random(name)
    rule, block = padding_rule(algorithm), algorithm.block_bits // 8

    for size in (chance.getrandbits(chance.randrange(1, 56)) for _ in range(200)):
        tail = bytes(size % block)
        assert tail + rule.padding(size) == algorithm.pad(tail, 8 * size)


def test_a_padding_that_hardware_cannot_make_is_refused():
    class Pkcs7(OwnAlgorithm):
        name, block_bits, digest_bits = "pkcs7", 128, 128

        def padding(self, tail, length_bits):
            return tail + bytes([16 - len(tail)]) * (16 - len(tail))

    with pytest.raises(InputError, match="cannot be padded in hardware"):
        padding_rule(Pkcs7())


@pytest.mark.parametrize("core", [case(core in QUICK, core) for core in EVERY])
def test_every_length_of_last_block_with_pauses(core):
    spec, chance = find_core(core), random.Random(core)
    if "customisation" in spec.algorithm.takes:
        spec = spec.keyed(Keying(customisation=b"axis"))
    algorithm, block = spec.algorithm, spec.algorithm.block_bits // 8
    messages = [Message.of(chance.randbytes(n)) for n in (*range(block + 10), 2 * block, 5 * block)]
    if algorithm.output_block_bits:
        messages = [each.with_output(8 * chance.randrange(1, 400)) for each in messages]
    bench = PortBench(axis_design(spec), spec)

    for pause_chance in (0, 0.4):
        [digests], _ = bench.run([messages], pause_chance)
        assert digests == [model_digest(algorithm, each) for each in messages]


def test_a_count_that_lags_a_cycle_is_in_time_and_carries(monkeypatch):
    """SHA-512's count follows the message as closely as any that may lag."""
    monkeypatch.setattr(padder, "_CHAIN_BITS", 4)
    spec, chance = find_core("sha512:best"), random.Random(1)
    data = [chance.randbytes(size) for size in range(4 * 128)]
    design = axis_design(spec)

    [digests], _ = PortBench(design, spec).run([list(map(Message.of, data))], 0)

    assert "was_whole" in design.files["hash_axis.v"]
    assert digests == [hashlib.sha512(each).digest() for each in data]
