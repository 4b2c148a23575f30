"""The adders that do a function of their operands in their own LUTs."""

from random import Random

import pytest
from migen import ClockDomain, Signal

from boards.tools.verilator.model import Model
from crypto_fpga.algorithms.sha2.sha2 import maj
from crypto_fpga.gateware.carry_chain import CarryChainAdder, lut_sum, xor_sum
from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.verilog import emit
from crypto_fpga.word import Word, cat, mux, xor
from host.synthesis import Request, synthesise

WIDTH = 16


def built_sums(circuit, a, b, c, d):
    add = CarryChainAdder(circuit)
    chosen = cat(add(a, (b ^ c).rotl(5)), add(mux(d[0], b, c), a))
    return cat(chosen, lut_sum(circuit, a, maj, b, c, d), xor_sum(circuit, (a, b), (c, d)))


def plain_sums(a, b, c, d):
    return cat(a + (b ^ c).rotl(5), mux(d[0], b, c) + a, a + maj(b, c, d), (a ^ b) + (c ^ d))


def test_its_verilog_gives_the_plain_sums():
    circuit, clock = Circuit(), ClockDomain("sys", reset_less=True)
    circuit.clock_domains += clock
    inputs, total = {name: Signal(WIDTH) for name in "abcd"}, Signal(4 * WIDTH)
    built = built_sums(circuit, *map(circuit.read, inputs.values()))
    circuit.drive(total, circuit.delay(built, "held"))
    design = emit(circuit, "sums", inputs | {"clk": clock.clk}, {"sums_out": total})
    model, random = Model.of(design, seed=1), Random(1)

    assert design.files["sums.v"].count("lut_sum #(\n") == 3
    for _ in range(200):
        values = [Word(random.getrandbits(WIDTH), WIDTH) for _ in inputs]
        for name, value in zip(inputs, values):
            model[name] = int(value)
        model.tick()
        assert model["sums_out"] == int(plain_sums(*values))


@pytest.mark.parametrize("target", ["ecp5", pytest.param("xc7", marks=pytest.mark.full)])
def test_a_core_that_adds_two_xors_passes_its_vectors_as_a_netlist(target):
    [result] = synthesise(["shabal256:best-link"], Request(target, map_only=True))

    assert result.netlist_check == "passed"


def test_a_function_whose_lut_could_not_generate_the_carry_is_refused():
    with pytest.raises(ValueError, match="must be zero"):
        lut_sum(Circuit(), Word(0, WIDTH), xor, *[Word(0, WIDTH)] * 3)
