"""Sources, ports and manifests as users write them, and what they are told about mistakes."""

import re
import subprocess
import sys

import pytest

from boards.building.build import first_timing
from boards.building.manifest import FpgaRole
from boards.building.top import make_project
from boards.cores import find_core
from boards.design_hash import expected_design_hash
from boards.hardware import find_board
from crypto_fpga.top.leakage import leakage_design
from crypto_fpga.top.link import link_design
from host import Link


def design_hash(core):
    return expected_design_hash(find_core(str(core.manifest)), Link.CLASSIC)


def test_editing_an_included_file_rebuilds(cli, timed):
    assert cli("verify", timed.manifest).status == 0
    before = design_hash(timed)
    timed.edit("factor.vh", "33", "35")
    assert cli("verify", timed.manifest).status == 1
    assert design_hash(timed) != before


def test_design_depends_on_no_folder_line_end_or_byte_order_mark(timed, tmp_path):
    before = design_hash(timed)
    for name in ("timed.v", "factor.vh", "core.toml", "checksum.py"):
        path = timed.folder / name
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    timed.manifest = timed.folder.rename(tmp_path / "moved") / "core.toml"
    assert design_hash(timed) == before


def test_verilog_that_other_simulators_accept_builds(cli, timed):
    """Keywords of SystemVerilog as names, a module named like ours, delays, a memory's file."""
    timed.edit("timed.v", "ended", "final")
    timed.edit("timed.v", "module timed", "`timescale 1ns/1ns\nmodule crypto_fpga")
    timed.edit("timed.v", "ack <= 0;", "ack <= #1 0; // caf\N{LATIN SMALL LETTER E WITH ACUTE}")
    timed.edit("timed.v", "`FACTOR", "factors[`WHICH]")
    table = 'reg [7:0] factors [0:3]; initial $readmemh("factors.hex", factors);'
    timed.edit("timed.v", "assign busy", f"{table} assign busy")
    (timed.folder / "factors.hex").write_text("// Factors\n00 @2 21\n")
    timed.edit("core.toml", 'top = "timed"', 'top = "crypto_fpga"\ndefines = { WHICH = 2 }')
    assert cli("verify", timed.manifest).status == 0


@pytest.mark.parametrize("name", ["crypto_top", "hash_leakage"])
def test_a_module_may_have_the_name_of_one_that_goes_around_it(timed, name):
    timed.edit("timed.v", "module timed", f"module {name}")
    timed.edit("core.toml", 'top = "timed"', f'top = "{name}"')
    spec, board = find_core(str(timed.manifest)), find_board("ulx3s-pair")
    on_board = make_project(board, FpgaRole.CRYPTO, first_timing(board, None), link_design(spec))

    for design in (on_board.design, leakage_design(spec)):
        modules = re.findall(r"(?m)^module (\w+)", "\n".join(design.files.values()))
        assert len(set(modules)) == len(modules) > 1


def test_a_string_opens_no_comment_that_would_hide_a_module_of_an_include_folder(timed):
    (timed.folder / "parts").mkdir()
    (timed.folder / "parts/spare.v").write_text("module spare(input a); endmodule\n")
    hidden = 'wire [15:0] mark = "/*";\nspare one(clk); /* unused */\n'
    timed.edit("timed.v", "assign busy", f"{hidden}assign busy")
    timed.add_keys('include = ["parts"]')

    assert "module spare" in find_core(str(timed.manifest)).user.hdl.text


def test_ports_are_renamed_tied_off_and_in_either_byte_order(cli, timed):
    timed.edit("timed.v", "rst_n, init", "Reset, mode, init")
    timed.edit("timed.v", "!rst_n", "Reset || !mode")
    timed.edit("timed.v", "+ idata +", "+ {idata[7:0], idata[15:8]} +")
    timed.edit("timed.v", "{odata, total} <= {total, 16'd0}", "{total, odata} <= {16'd0, total}")
    timed.edit("timed.v", "output reg [15:0] odata", "output [15:0] Out")
    timed.edit("timed.v", "reg ended;", "reg ended; reg [15:0] odata;")
    timed.edit("timed.v", "assign busy", "assign Out = {odata[7:0], odata[15:8]}, busy")
    timed.edit("timed.v", "eom,\n", "EoM,\n")
    timed.edit("timed.v", "idata, eom,", "idata, EoM,")
    timed.add_keys('ports = { rst = "Reset", odata = "Out" }\nconstants = { mode = 1 }')
    timed.add_keys('byte_order = "little"\nword_bits = 16')
    # The core now hands out its low word first, so the digest is wrong in just that way.
    assert "16-bit words in reverse order" in cli("verify", timed.manifest).out


def test_block_core_that_reads_its_block_throughout(cli, timed):
    (timed.folder / "timed.v").write_text("""
        module timed(input clk, rst, init, next, input [63:0] block, output busy,
                     output reg [31:0] digest);
            logic [2:0] left;
            assign busy = left != 0;
            always @(posedge clk) begin
                if (busy) digest <= digest * 33 + block[16 * left - 1 -: 16];
                if (busy) left <= left - 1;
                if (init || next) left <= 4;
                if (init) digest <= 1;
                if (rst) left <= 0;
            end
        endmodule""")
    timed.manifest.write_text(
        'algorithm = "checksum.py"\ninterface = "block"\ntop = "timed"\nsources = "timed.v"\n'
        "hold_block = true"
    )
    assert cli("verify", timed.manifest, "--link", "stream", "--seed", 2).status == 0
    outcome = cli("hash", timed.manifest, "--link", "stream", "--text", "two blocks", "--json")
    assert outcome.json["cycles"]["core"] == 2 * 5


def test_every_wrong_port_is_named_with_what_was_expected(cli, timed):
    timed.edit("timed.v", "input [15:0] idata", "input [31:0] idata")
    timed.edit("timed.v", "fetch", "fetch_i")
    outcome = cli("verify", timed.manifest)
    assert outcome.status == 2
    assert "`idata` is an input of 32 bits: expected an input of 16 bits." in outcome.err
    assert "`fetch` is missing: expected an input of 1 bit. Did you mean fetch_i?" in outcome.err


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("timed.v", "word + 1", "word + + ;"),
        ("timed.v", "left - 1", "undeclared - 1"),
        ("factor.vh", "`define", "\n\nnonsense;\n`define"),
        ("timed.v", '"factor.vh"', '"missing.vh"'),
    ],
)
def test_hdl_error_shows_the_users_file_and_line(cli, timed, name, old, new):
    timed.edit(name, old, new)
    outcome = cli("verify", timed.manifest)
    assert outcome.status == 4
    assert f"{name}:{timed.line_of(name, new.strip())}:" in outcome.err


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("core.toml", "sources", "source", "Did you mean sources?"),
        ("core.toml", '"link"', '"axi"', "one of link, block, permutation"),
        ("core.toml", '"link"', "link", "line 2"),
        ("core.toml", 'top = "timed"\n', "", "`top` is missing"),
        ("core.toml", '"timed"', '"timer"', "no module timer. Did you mean timed?"),
        ("core.toml", '"timed"', '"a; b"', "name of a module"),
        ("core.toml", '"timed.v"', '"*.sv"', "does not exist"),
        ("core.toml", "= 11", "= 1.5", "`BLOCK_CYCLES` in [parameters] must be"),
        ("core.toml", "[param", "hold_block = true\n[param", "only for the interface block"),
        ("core.toml", "checksum.py", "sha265", "Did you mean sha256"),
        ("core.toml", "checksum.py", "gone.py", "Cannot read the algorithm"),
        ("checksum.py", "= 64", "= 60", "set `block_bits` to a multiple of 16"),
        ("checksum.py", "[Checksum()]", "Checksum", "ALGORITHMS = ["),
        ("checksum.py", "33 * total", "33 * totl", "checksum.py, line 18: NameError"),
        ("checksum.py", "to_bytes(4)", "to_bytes(5)", "must return 4 bytes"),
        ("checksum.py", ", self.block_bits)", ", 16)", "where a block has 8"),
    ],
)
def test_mistake_is_named(cli, timed, name, old, new, message):
    timed.edit(name, old, new)
    outcome = cli("verify", timed.manifest)
    assert outcome.status == 2
    assert message in outcome.err


def test_users_core_cannot_pass_for_a_built_in_one(example):
    core = example("block-sha256")
    core.add_keys('name = "basic"')
    assert find_core(str(core.manifest)).name == "sha256:own-basic"


def test_design_needs_no_other_file(example):
    design = link_design(find_core(str(example("block-sha256").manifest)))
    assert "428a2f98" in design.files["user_core.v"]
    assert "`include" not in design.files["user_core.v"]


def test_plug_in_family_is_found_by_its_entry_point(tmp_path):
    (tmp_path / "renamed.py").write_text(
        "from crypto_fpga.algorithms.ascon.ascon import AsconHash\n"
        "class Renamed(AsconHash):\n    name = 'plugged'\nALGORITHMS = [Renamed()]\n"
    )
    package = tmp_path / "renamed-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: renamed\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[sasebo_checker.families]\ngood = renamed\nbroken = no_such_module\n"
    )
    script = (
        "from crypto_fpga.catalog import algorithms, described_core\n"
        "print('plugged' in algorithms(), described_core('plugged:x2').architecture.is_external)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert run.stdout == "True True\n"
    assert "cannot load the plug-in no_such_module" in run.stderr
