"""The multiplexer between the two LUTs of a slice."""

from random import Random

import pytest
from migen import ClockDomain, Signal

from boards.tools.verilator.model import Model
from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.verilog import emit
from crypto_fpga.gateware.wide_lut import wide_select
from host.synthesis import Request, synthesise


def test_its_verilog_chooses_among_four():
    circuit, clock = Circuit(), ClockDomain("sys", reset_less=True)
    circuit.clock_domains += clock
    options, index, picked = {name: Signal(16) for name in "abcd"}, Signal(2), Signal(16)
    chosen = wide_select(circuit, circuit.read(index), [*map(circuit.read, options.values())])
    circuit.drive(picked, circuit.delay(chosen, "held"))
    inputs = options | {"index": index, "clk": clock.clk}
    model, random = Model.of(emit(circuit, "choice", inputs, {"picked": picked}), seed=1), Random(1)

    for number in range(40):
        values = [random.getrandbits(16) for _ in options]
        for name, value in zip([*options, "index"], [*values, number % 4]):
            model[name] = value
        model.tick()
        assert model["picked"] == values[number % 4]


@pytest.mark.full
@pytest.mark.parametrize("target", ["ecp5", "ice40", "nexus", "xc7", "xc3s", "cyclonev"])
def test_every_family_maps_it_rightly_and_ecp5_to_its_own_cell(target):
    [result] = synthesise(["sha256:best"], Request(target, map_only=True))

    assert result.netlist_check == "passed"
    # Two tables of constants.
    assert result.cells.get("PFUMX", 0) == (2 * 32 if target == "ecp5" else 0)
