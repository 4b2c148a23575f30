"""`checker doctor` on a simulated board whose link goes through a cable that can be damaged."""

import ctypes
import random
from itertools import combinations

import pytest

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard, Simulation
from boards.simulation.serve import serving
from boards.tools.verilator.build import build_model
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.top.link import link_design
from host.doctor import check_board
from host.driver.device import Device
from protocol.commands import SocRegister
from protocol.link import CONDUCTORS

# Conductor n carries the AND of those that its two bytes of `route` name. 62 is low, 63 is high,
# and 61 is noise.
CABLE = """
module cable(input clk, rst_n, init, load, fetch, eom, input [15:0] idata,
             output ack, busy, output [15:0] odata, input [1023:0] route, input has_clock);
  wire [17:0] answer;
  wire [63:0] near = {2'b10, 41'b0, idata, eom, fetch, load, init, rst_n};
  wire [63:0] far = {2'b10, ^(idata * 16'd40503 & 16'hB000), 22'b0, answer, 21'b0};
  wire [20:0] in;
  wire [38:21] out;
  for (genvar n = 0; n < 39; n = n + 1)
    if (n < 21) assign in[n] = near[route[16 * n +: 6]] & near[route[16 * n + 8 +: 6]];
    else assign out[n] = far[route[16 * n +: 6]] & far[route[16 * n + 8 +: 6]];
  assign {odata, busy, ack} = out;
  crypto_fpga fpga(.clk(clk & has_clock), .rst_n(in[0]), .init(in[1]), .load(in[2]), .fetch(in[3]),
                   .eom(in[4]), .idata(in[20:5]), .ack(answer[0]), .busy(answer[1]),
                   .odata(answer[17:2]));
endmodule
"""
NAMES = list(CONDUCTORS)
NOISE, LOW, HIGH = "noise", "low", "high"
NUMBERS = {name: number for number, name in enumerate(NAMES)} | {NOISE: 61, LOW: 62, HIGH: 63}
PAIRS = [*combinations(NAMES[:21], 2), *combinations(NAMES[21:], 2)]
NEIGHBOURS = [(a, b) for a, b in PAIRS if NUMBERS[b] - NUMBERS[a] == 1]


@pytest.fixture(scope="module")
def damaged():
    """A board on which each named wire carries what `sources` lists for it."""
    design = link_design(find_core("sha256"))
    inputs = design.inputs | {"route": 1024, "has_clock": 1}
    library = build_model(
        Design("cable", design.files | {"cable.sv": CABLE}, inputs, design.outputs)
    )

    def make(sources, has_clock=True):
        board = SimulatedBoard(library, Simulation())
        ends = [sources.get(name, [name]) for name in NAMES]
        route = bytes(NUMBERS[each[end]] for each in ends for end in (0, -1))
        ctypes.memmove(board.crypto.address("route"), route, len(route))
        ctypes.memset(board.crypto.address("has_clock"), has_clock, 1)
        Device(board).write(SocRegister.WATCHDOG_CYCLES, 1000)
        return board

    return make


def failure(board):
    device = Device(board)
    [failed] = [each for each in check_board(device) if each.verdict == "failed"]
    assert failed.check == "Link wires"
    return failed.detail.partition(". See")[0]


def test_sound_board_passes(damaged, cli):
    assert {each.verdict for each in check_board(Device(damaged({})))} == {"ok"}
    outcome = cli("doctor", "--json")
    assert outcome.status == 0
    assert outcome.json[-1]["detail"].startswith("sha256:basic")


@pytest.mark.parametrize("level, words", [(LOW, "stuck low or open"), (HIGH, "stuck high")])
def test_every_stuck_wire_is_named(damaged, level, words):
    for name in NAMES:
        assert failure(damaged({name: [level]})) == f"{name} is {words}"


@pytest.mark.parametrize(
    "pairs",
    [NEIGHBOURS + random.Random(1).sample(PAIRS, 20), pytest.param(PAIRS, marks=pytest.mark.full)],
    ids=["sample", "all"],
)
def test_swapped_wires_are_named(damaged, pairs):
    for a, b in pairs:
        assert failure(damaged({a: [b], b: [a]})) == f"{a} and {b} are swapped"


def test_shorted_wires_are_named(damaged):
    for a, b in NEIGHBOURS[1::4]:
        assert failure(damaged({a: [a, b], b: [a, b]})) == f"{a} and {b} are shorted"


def test_several_faults_are_all_named(damaged):
    sources = {"idata[2]": [LOW], "odata[9]": [HIGH], "load": ["eom"], "eom": ["load"]}
    assert set(failure(damaged(sources)).split("; ")) == {
        "idata[2] is stuck low or open",
        "odata[9] is stuck high",
        "load and eom are swapped",
    }


def test_missing_clock_is_named(damaged):
    assert failure(damaged({}, has_clock=False)).startswith("clk is stuck or open")


def test_unplugged_cable_and_nonsense_blame_no_wire(damaged):
    assert "not connected" in failure(damaged({name: [LOW] for name in NAMES}))
    assert "Wrong answers on odata[4], and no" in failure(damaged({"odata[4]": [NOISE]}))


def test_command_fails_with_a_board_fault(damaged, cli):
    with serving(damaged({"idata[7]": [HIGH]})) as path:
        outcome = cli("doctor", "--port", path)
    assert outcome.status == 3
    assert "idata[7] is stuck high" in outcome.out


def test_missing_simulator_is_a_tool_fault(cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    outcome = cli("doctor")
    assert outcome.status == 4
    assert "apt install g++" in outcome.out
