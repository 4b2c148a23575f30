"""Real synthesis and routing: minutes of it. `test_smallest_bitstream.py` is the quick one."""

import hashlib
import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from boards.building import ecp5
from boards.building.manifest import FpgaRole
from boards.cores import find_core
from boards.hardware import find_board
from boards.tools.synthesis.job import Job, Limits
from boards.tools.synthesis.step import run_step, yowasp
from boards.tools.synthesis.targets import find_target
from boards.tools.synthesis.yosys import readers
from crypto_fpga.gateware.verilog import Design
from host import Checker
from protocol.errors import ToolError
from tests.boards.made_up_pins import made_up_pins
from tests.boards.whole_board import projects, simulate

pytestmark = pytest.mark.full

AXIS_KECCAK = Path(__file__).parents[2] / "examples/axis-keccak/core.toml"

# In every ECP5 bitstream: the preamble, and the command that checks for an LFE5U-85F.
PREAMBLE, IDENTITY = bytes.fromhex("ffffbdb3"), bytes.fromhex("e200000041113043")


@pytest.mark.parametrize(
    "core, board",
    [("sha256", "ulx3s"), (AXIS_KECCAK, "ulx3s"), ("sha256", "ulx3s-pair")],
    ids=["one", "users", "pair"],
)
def test_ulx3s_bitstreams_meet_timing(cli, tmp_path, core, board):
    outcome = cli("build", core, "--board", board, "--out", tmp_path, "--json")
    assert outcome.status == 0, outcome.err
    print(json.dumps(outcome.json))
    assert outcome.json["clock_hz"] == find_board(board).clock_hz
    for part in outcome.json["parts"]:
        bitstream = (tmp_path / part["role"] / f"{part['role']}_top.bit").read_bytes()
        assert PREAMBLE in bitstream and IDENTITY in bitstream
        assert all(0 < delay <= limit for delay, limit in part["paths"].values())


# Ascon's two are one circuit.
@pytest.mark.parametrize(
    "core",
    ["sha256:best", "ascon-hash256:best", "sha3-256:best", "sha3-256:fastest"],
)
def test_tuned_cores_meet_the_ulx3ss_usual_clock(cli, tmp_path, core):
    test_ulx3s_bitstreams_meet_timing(cli, tmp_path, core, "ulx3s")


def test_tang_nano_gets_a_bitstream_and_no_claim_on_timing(cli, tmp_path):
    outcome = cli("build", "sha256", "--board", "tang-nano-20k", "--out", tmp_path, "--json")
    assert outcome.status == 0, outcome.err
    print(json.dumps(outcome.json))
    [part] = outcome.json["parts"]
    assert (part["is_timed"], part["paths"]) == (False, None)
    assert re.search(r"ALU: +0/", (tmp_path / "both/nextpnr-himbaechel-gowin.log").read_text())
    # A bitstream is text, one character a bit. This is the command that checks for a GW2A-18.
    assert f"{0x06000000_0000081B:064b}" in (tmp_path / "both/both_top.fs").read_text()


def test_design_that_does_not_fit_says_what_is_short():
    board = find_board("ulx3s-pair", "25F")
    [project, _] = projects(board).values()
    memory = """module big(input clk, we, input [17:0] at, input [7:0] d, output reg [7:0] q);
      reg [7:0] bytes [0:262143];
      always @(posedge clk) if (we) bytes[at] <= d; else q <= bytes[at];
    endmodule"""
    too_big = replace(project, role=FpgaRole.BOTH, design=Design("big", {"big.v": memory}))
    with pytest.raises(ToolError, match="needs 1.. DP16KD of 56.*larger --device"):
        ecp5.ECP5.map(too_big, find_core("sha256").architecture)


# Yosys has no model of the block RAM. This one writes on port A and reads on port B, unregistered,
# and has no initial contents.
def block_ram():
    def bus(name, width):
        return ", ".join(f"{name}{bit}" for bit in reversed(range(width)))

    unused = "ASYNC_RESET_RELEASE CLKAMUX CLKBMUX CSDECODE_A CSDECODE_B GSR REGMODE_A REGMODE_B "
    unused += "RESETMODE WRITEMODE_A WRITEMODE_B " + " ".join(f"INITVAL_{n:02X}" for n in range(64))
    return f"""
    module DP16KD(input CLKA, CLKB, CEA, CEB, OCEA, OCEB, RSTA, RSTB, WEA, WEB,
                  {bus("CSA", 3)}, {bus("CSB", 3)}, {bus("ADA", 14)}, {bus("ADB", 14)},
                  {bus("DIA", 18)}, {bus("DIB", 18)}, output {bus("DOA", 18)}, {bus("DOB", 18)});
      parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, {" = 0, ".join(unused.split())} = 0;
      localparam LOW = DATA_WIDTH_A == 18 ? 4 : DATA_WIDTH_A == 9 ? 3 : DATA_WIDTH_A / 2;
      reg [DATA_WIDTH_A - 1:0] words [0:(16384 >> LOW) - 1], read;
      always @(posedge CLKA) if (CEA && WEA)
        words[{{{bus("ADA", 14)}}} >> LOW] <= {{{bus("DIA", 18)}}};
      always @(posedge CLKB) if (CEB) read <= words[{{{bus("ADB", 14)}}} >> LOW];
      assign {{{bus("DOB", 18)}}} = read;
    endmodule
    """


def test_synthesised_ulx3s_netlist_hashes():
    board = find_board("ulx3s")
    built = projects(board)
    netlist, _ = ecp5.ECP5.map(built[FpgaRole.BOTH], find_core("sha256").architecture)
    # Each cell becomes its model, and nothing is optimised.
    script = """delete =A:blackbox
        read_verilog -D NO_INCLUDES +/lattice/common_sim.vh +/lattice/ccu2c_sim.vh ram.v
        hierarchy -top both_top; proc; flatten; opt_expr; splitnets; opt_clean -purge
        write_verilog -noattr cells.v"""
    files = {"script.ys": script, "ram.v": block_ram()}
    folder = run_step(yowasp("yosys"), ["-s", "script.ys"], files, ecp5.LIMITS, netlist)

    messages = [b"", b"abc", random.Random(1).randbytes(1100)]
    pcb = simulate(board, built, {"cells.v": (folder / "cells.v").read_text()})
    with Checker("sha256", pcb) as checker:
        results = list(checker.hash_many(messages))
        assert checker.device.session.retries == 0
    assert [each.digest for each in results] == [hashlib.sha256(m).digest() for m in messages]
    assert [each.cycles.total for each in results] == [209, 209, 161 * 18 + 48]


# The datasheets' LUTs, flip-flops and 18-kbit block RAMs.
@pytest.mark.parametrize(
    "name, family, capacity",
    [
        ("sasebo-gii", "xc3s", (7168, 7168, 20)),
        ("sakura-g", "xc6s", (5720, 11440, 32)),
        ("sakura-x", "xc6s", (27288, 54576, 116)),
        # Counted as 36-kbit blocks, since Yosys may choose those.
        ("arty-pair", "xc7", (20800, 41600, 50)),
    ],
)
def test_control_soc_fits_with_room_to_spare(tmp_path, name, family, capacity):
    (tmp_path / "pins.toml").write_text(made_up_pins())
    board = find_board(name, pins=tmp_path / "pins.toml" if name == "sasebo-gii" else None)
    # Unlike a lone core, a top level has pads.
    target = find_target(family)
    target = replace(target, command=target.command.replace("-noiopad", ""))
    # It has no vectors and no port `clk`, so it is only mapped.
    design = projects(board)[FpgaRole.CONTROL].design
    netlist = target._map(Limits(), Job(design, block_ram=True), readers(design)[0])
    used = [netlist.count(cells) for cells in (target.luts, target.ffs, target.brams)]
    print(name, used)
    assert all(0 < each <= 0.7 * available for each, available in zip(used, capacity))
