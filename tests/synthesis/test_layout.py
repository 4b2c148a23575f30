"""The layout flow. Its reports are read without OpenROAD; the rest runs wherever it is found."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from boards.power.cells import wire_loads
from boards.power.opensta import read_power
from boards.tools.synthesis import layout
from boards.tools.synthesis.job import Settings, Status
from boards.tools.synthesis.layout import read_layout, require_sound
from boards.tools.synthesis.layout_picture import draw
from boards.tools.synthesis.search import search
from boards.tools.synthesis.target import NotTimedError
from boards.tools.synthesis.targets import OSU018, find_target
from boards.tools.synthesis.tcl import script_files
from host.synthesis import Request
from protocol.errors import InputError, ToolError
from tests.synthesis.designs import recorded

needs_openroad = pytest.mark.skipif(not shutil.which("openroad"), reason="needs OpenROAD")
LAYOUT = find_target("asic180-layout")

REPORT = {
    **{"die": [0, 0, 60, 60], "core": [20, 20, 40, 40], "pins": [[0, 30]]},
    **{"gate_area_um2": 24, "hold_slack_ns": 0.1, "violations": False},
    "cells": [["logic", 20, 20, 22.4, 30], ["registers", 20, 30, 29.6, 40]],
}
SPEF = """\
*C_UNIT 1 PF
*D_NET sum\\[3\\] 0.004
*CONN
*I a:Y O *D INVX1
*CAP
1 sum\\[3\\]:1 0.001
2 sum\\[3\\]:2 0.001
*RES
1 sum\\[3\\]:1 sum\\[3\\]:2 0.002
*END
"""
# A gated clock, an asynchronous reset, constants, and wires straight from input to output.
AWKWARD = """
    reg [15:0] held, sum; reg [3:0] count; reg passes;
    always @* if (!clk) passes = given[31] | rst;
    wire gated = clk & passes;
    always @(posedge clk or posedge rst) if (rst) count <= 0; else count <= count + given[3:0];
    always @(posedge clk) held <= given[15:0];
    always @(posedge gated) sum <= rst ? 0 : sum + held;
    assign result = {sum, count, 4'b0101, given[3:0], sum[3:0]};
"""


@pytest.fixture
def written(tmp_path):
    def write(content):
        path = tmp_path / "report"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


def test_areas_are_those_of_the_placed_cells(written, tmp_path):
    found = read_layout(written(REPORT))
    draw(REPORT, tmp_path / "layout.png")

    assert found == {"area_ge": 5, "cell_area_um2": 120, "core_area_um2": 400, "utilisation": 0.3}
    assert (tmp_path / "layout.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("report", ["", json.dumps(REPORT)[:-9], {}, REPORT | {"cells": []}])
def test_a_cut_or_empty_report_is_an_error(written, report):
    with pytest.raises(ToolError, match="Cannot read the report"):
        read_layout(written(report))


@pytest.mark.parametrize("fault", [{"hold_slack_ns": -0.02}, {"violations": 3}])
def test_a_layout_that_would_not_work_has_no_fmax(written, fault):
    require_sound(written(REPORT))
    with pytest.raises(NotTimedError, match="hold time by 0.020|3 violations"):
        require_sound(written(REPORT | fault))


def test_routed_wires_replace_the_estimate(written):
    routed = """
NETS 2 ;
    - sum\\[3\\] ( a Y ) ( b A ) + USE SIGNAL
      + ROUTED metal2 ( 100 100 ) ( * 1100 )
      NEW metal3 ( 600 1100 0 ) ( 100 * )
      NEW metal2 ( 100 1100 ) M3_M2 ;
    - open ( c Y ) + USE SIGNAL ;
"""
    totals = f"[routed_capacitances {{{routed}}} {{metal2 1e-5 metal3 2e-5}}]"
    module = {"netnames": {"sum": {"bits": [2, 3], "offset": 2}}}

    def with_totals(spef, totals):
        [wires] = script_files("layout_wires.tcl").values()
        script = f"{wires}\nputs -nonewline [with_totals {{{spef}}} {totals}]"
        return subprocess.check_output(["tclsh"], input=script, text=True, timeout=60)

    assert ":1 0.002\n" in with_totals(SPEF, {}) and ":2 0.01\n" in with_totals(SPEF, totals)
    loads = wire_loads(written(with_totals(SPEF, totals)), module, 4)
    assert list(loads * 1e12) == pytest.approx([0, 0, 0, 0.02])
    with pytest.raises(ToolError, match="Cannot read"):
        wire_loads(written(SPEF[:-20]), module, 4)


def test_a_power_report_counts_only_if_the_waveform_reached_the_pins(written):
    report = "vcd 500\nunannotated {}\nTotal  1.0e-04 2.5e-04 4.0e-07 3.5e-04 100.0%\n"

    assert read_power(written(report.format(0))) == pytest.approx(3.5e-4)
    for wrong in (report.format(400), report.format(0)[:-35]):
        with pytest.raises(ToolError, match="Cannot read"):
            read_power(written(wrong))


def test_without_openroad_the_message_says_where_it_is_published(monkeypatch, cli):
    job, which = recorded("assign result = given;"), shutil.which
    monkeypatch.setattr(shutil, "which", lambda n, **k: None if n == "openroad" else which(n, **k))
    outcome, energy = LAYOUT.run(job), cli("energy", "sha256", "--layout")

    assert (outcome.status, outcome.area) == (Status.TOOL_MISSING, None)
    assert energy.status == ToolError.exit_status
    assert "github.com/The-OpenROAD-Project" in outcome.reason in energy.err


def test_a_library_needs_its_lef_and_only_a_layout_takes_one():
    with pytest.raises(InputError, match="give --lef"):
        Request("asic180-layout", liberty=OSU018)
    with pytest.raises(InputError, match="has no layout"):
        Request("asic180", lef=[OSU018.with_suffix(".lef")])


def test_a_search_keeps_to_its_kind_of_routing():
    assert {each.partition("-")[0] for each in LAYOUT.other_strategies("detailed")} == {"detailed"}
    assert "global routing" in LAYOUT.method_with(LAYOUT.complete(Settings()))


@needs_openroad
def test_a_layout_passes_the_vectors_and_costs_time_and_area():
    job = recorded(AWKWARD)
    before, after = find_target("asic180").run(job), LAYOUT.run(job)
    liberty = OSU018.read_text().replace("area : 0;", "area : 56;")
    own_library = replace(job, liberty=liberty, lefs=[OSU018.with_suffix(".lef").read_text()])

    assert (after.status, after.netlist_check) == (Status.OK, "passed"), after.reason
    assert 0.5 * before.fmax_mhz < after.fmax_mhz < before.fmax_mhz
    assert after.area_ge > before.area_ge and 0.4 < after.utilisation < 1
    assert Path(after.picture).stat().st_size
    assert LAYOUT.run(own_library).fmax_mhz == pytest.approx(after.fmax_mhz, rel=0.1)
    assert LAYOUT.run(replace(job, settings=Settings(clock_mhz=900))).fmax_mhz > after.fmax_mhz


@needs_openroad
def test_a_search_lays_out_each_of_its_clocks():
    job = recorded(AWKWARD)

    def run(choices):
        return [LAYOUT.run(replace(job, settings=each)) for each in choices]

    first, *others = search(LAYOUT, Settings(), 3, run)

    assert others[0].settings.clock_mhz < others[1].settings.clock_mhz < first.fmax_mhz
    assert all(each.fmax_mhz and each.utilisation for each in others)


@needs_openroad
def test_a_crowded_core_is_made_larger(monkeypatch):
    monkeypatch.setattr(layout, "UTILISATIONS", (1.5, 0.5))
    outcome = LAYOUT.run(recorded(AWKWARD))

    assert outcome.status is Status.OK and outcome.utilisation < 0.6, outcome.reason


@needs_openroad
@pytest.mark.full
def test_detailed_routing_ends_without_violations():
    outcome = LAYOUT.run(recorded(AWKWARD, settings=Settings(strategy="detailed")))

    assert outcome.status is Status.OK, outcome.reason
    assert "ROUTED" in Path(outcome.folder, "layout.def").read_text()
