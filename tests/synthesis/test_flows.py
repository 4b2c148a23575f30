"""The open flows, on small designs."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from boards.tools.synthesis import asic, routed
from boards.tools.synthesis.job import Job, Limits, Settings, Status
from boards.tools.synthesis.targets import find_target
from protocol.errors import ToolError
from tests.synthesis.designs import ADDER, OPEN_TARGETS, design, scrambler

MEMORY_AND_MULTIPLIER = design("""
    module top(input clk, write, input [5:0] at, input [11:0] data,
               output reg [11:0] read, output reg [23:0] product);
        reg [11:0] memory [0:63];
        always @(posedge clk) begin
            if (write) memory[at] <= data;
            read <= memory[at];
            product <= read * data;
        end
    endmodule""")


@pytest.mark.parametrize("name", OPEN_TARGETS)
def test_every_open_flow_gives_area_and_only_a_timed_one_gives_fmax(name):
    target = find_target(name)
    outcome = target.run(ADDER)

    assert (outcome.status, outcome.reason) == (Status.OK, None)
    assert (outcome.ffs, outcome.brams, outcome.dsps) == (32, 0, 0)
    if target.area_unit == "GE":
        # The registers alone are 4 GE each.
        assert outcome.luts is None and 32 * 4 + 16 * 4 < outcome.area_ge < 600
    else:
        assert outcome.area_ge is None and 16 <= outcome.luts <= 40
    # Two registers fit a slice, and one a logic cell of iCE40.
    assert 16 <= outcome.slices <= 40 if target.method == "routed" else outcome.slices is None
    if target.method == "mapped":
        assert outcome.fmax_mhz is None
    else:
        assert 100 < outcome.fmax_mhz < 1500
        assert outcome.critical_path[-1][0] == pytest.approx(1000 / outcome.fmax_mhz, abs=0.5)


def test_fmax_is_the_routers_and_not_the_placers_estimate():
    outcome = find_target("ecp5").run(ADDER)
    log = (Path(outcome.folder) / "nextpnr-ecp5.log").read_text()
    estimate, final = map(float, re.findall(r"Max frequency for clock .*: (\S+) MHz", log))

    assert outcome.fmax_mhz == final != estimate


def test_slices_count_registers_that_luts_hide_but_not_those_on_the_ports():
    delay_line = design("""
        module top(input clk, input [39:0] given, output reg [39:0] late);
            reg [39:0] held;
            always @(posedge clk) begin held <= given; late <= held; end
        endmodule""")
    outcome = find_target("ecp5").run(Job(delay_line))

    assert outcome.ffs == 80 and outcome.luts <= 2
    assert 40 <= outcome.slices == outcome.area <= 82


def test_wide_ports_neither_run_out_of_pins_nor_vanish():
    outcome = find_target("ice40").run(Job(scrambler(300), Settings(device="smallest")))

    assert (outcome.status, outcome.settings.device) == (Status.OK, "iCE40HX1K")
    assert outcome.ffs == 300 <= outcome.luts
    assert outcome.fmax_mhz > 100


def test_a_design_that_does_not_fit_keeps_its_area_and_moves_to_a_larger_part():
    def on(device):
        return find_target("ice40").run(Job(scrambler(1300), Settings(device), map_only=True))

    small = on("ice40hx1k")

    assert (small.status, small.fmax_mhz) == (Status.DID_NOT_FIT, None)
    assert small.luts >= 1300 and "of 1280" in small.reason
    assert on("smallest").settings.device == "iCE40HX8K"


@pytest.mark.parametrize(
    "name", ["ecp5", *(pytest.param(n, marks=pytest.mark.full) for n in ("xc5v", "xc3s", "xc6s"))]
)
def test_block_ram_and_dsps_are_off_unless_asked_for(name):
    plain = Job(MEMORY_AND_MULTIPLIER, map_only=True)
    off = find_target(name).run(plain)
    on = find_target(name).run(replace(plain, block_ram=True, dsp=True))

    assert (off.brams, off.dsps, on.brams, on.dsps) == (0, 0, 1, 1)
    assert off.luts > on.luts + 100


@pytest.mark.parametrize("name", ["xc3s", "asic180"])
def test_cells_of_kept_systemverilog_submodules_are_counted(name):
    verilog = """
        package sizes; typedef logic [3:0] nibble; endpackage
        (* keep_hierarchy *)
        module stage(input logic clk, input sizes::nibble given, output sizes::nibble state);
            always_ff @(posedge clk) state <= given ^ {state[0], state[3:1]};
        endmodule
        module top(input logic clk, input sizes::nibble given, output sizes::nibble state);
            sizes::nibble middle;
            stage first(.clk, .given, .state(middle));
            stage second(.clk, .given(middle), .state);
        endmodule"""
    outcome = find_target(name).run(Job(design(verilog, "top.sv")))

    assert outcome.ffs == 8
    assert outcome.area == (8 if name == "xc3s" else pytest.approx(8 * (96 + 56) / 24, abs=0.1))


def test_gate_equivalents_are_counted_in_the_users_own_nand_gates():
    target = find_target("asic180")
    doubled = re.sub(
        r"\barea : (\d+)", lambda found: f"area : {2 * int(found[1])}", target.library.read_text()
    )
    job = Job(scrambler(8))
    own, users = target.run(job), target.run(replace(job, liberty=doubled))

    assert users.folder != own.folder
    assert users.area_ge == own.area_ge == pytest.approx(8 * (96 + 56) / 24, abs=0.1)


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
def test_a_job_may_keep_logic_from_crossing_the_ports_of_modules(name):
    verilog = """module add(input a, b, output y); assign y = a ^ b; endmodule
        module top(input clk, a, mask, output reg held); wire masked, plain;
            add on(a, mask, masked); add off(masked, mask, plain);
            always @(posedge clk) held <= plain;
        endmodule"""
    flat, kept = (
        find_target("asic180").run(Job(design(verilog, name), map_only=True, keep_hierarchy=keep))
        for keep in (False, True)
    )

    assert (flat.cells.get("XOR2X1"), kept.cells.get("XOR2X1")) == (None, 2)


def test_a_cell_without_an_area_is_not_counted_as_free():
    target = find_target("asic180")
    latch = (
        "module top(input clk, given, output reg held); always @* if (clk) held = given; endmodule"
    )
    outcome = target.run(Job(design(latch), liberty=target.library.read_text()))

    assert (outcome.status, outcome.area_ge) == (Status.FAILED, None)
    assert "no area for the cell LATCH" in outcome.reason


def test_a_missing_library_is_a_result_that_says_what_to_install(tmp_path):
    outcome = replace(find_target("asic180"), library=tmp_path / "none.lib").run(ADDER)

    assert (outcome.status, outcome.area_ge, outcome.ffs) == (Status.TOOL_MISSING, None, None)
    assert "qflow-tech-osu018" in outcome.reason


def test_bad_verilog_fails_with_its_file_and_line():
    outcome = find_target("ice40").run(Job(design("module top;\nassign = ;\nendmodule")))

    assert (outcome.status, outcome.luts) == (Status.FAILED, None)
    assert "top.v:2" in outcome.reason


def test_running_out_of_time_is_remembered_until_the_limit_is_raised(empty_cache, tool_runs):
    target, job, brief = find_target("ice40"), Job(scrambler(200)), Limits(cpu_s=0.001)
    unmapped = target.run(job, brief)
    assert (unmapped.status, unmapped.luts) == (Status.DID_NOT_MAP, None)

    mapped = target.run(replace(job, map_only=True))
    late = target.run(job, brief)
    assert (late.status, late.luts, late.fmax_mhz) == (Status.DID_NOT_ROUTE, mapped.luts, None)

    tool_runs.clear()
    assert target.run(job, brief) == late and not tool_runs
    assert target.run(job).status is Status.OK and len(tool_runs) == 1


@pytest.mark.parametrize(
    ("name", "report", "read"),
    [("ecp5", "report.json", routed.read_timing), ("asic180", "sta.log", asic.read_timing)],
)
def test_a_cut_or_unknown_report_is_an_error(name, report, read, tmp_path):
    whole = (Path(find_target(name).run(ADDER).folder) / report).read_text()
    for text in ("", "{}", "[]", whole[: len(whole) // 2], re.sub("achieved|Shortest", "x", whole)):
        (tmp_path / report).write_text(text)
        with pytest.raises(ToolError, match="Cannot read the report"):
            read(tmp_path / report)
