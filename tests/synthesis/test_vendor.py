"""The vendor flows, against stand-ins that write reports. No vendor tool has run them."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from boards.tools.synthesis.job import Job, Settings, Status
from boards.tools.synthesis.targets import find_target
from boards.tools.verilator.model import Model
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.generated.clock_gate import ClockGates
from host.synthesis import shipped
from host.synthesis.cost_tables import costs
from protocol.errors import InputError
from tests.synthesis.designs import ADDER, design, recorded

RULE = "+-----+\n"


def ruled(separator, *rows):
    head, *body = (f"{separator} {f' {separator} '.join(row)} {separator}\n" for row in rows)
    return f"{RULE}{head}{RULE}{''.join(body)}{RULE}\n"


def vivado_use(number, title, *rows):
    return f"\n{number}. {title}\n--------\n\n" + ruled("|", ("Site Type", "Used"), *rows)


def vivado_timing(title, head, row):
    dashes = "".join(each if each == " " else "-" for each in head)
    return f"\n--------\n| {title}\n| -----\n--------\n\n{head}\n{dashes}\n{row}\n\n"


def quartus(title, *rows):
    return f"{RULE}; {title} ;\n" + ruled(";", *rows)


# Each says: 21 LUTs, 32 registers, 1 block RAM, 2 DSPs, 250 MHz.
REPORTS = {
    "vivado": {
        "core_utilization_placed.rpt": vivado_use(
            1, "Slice Logic", ("Slice LUTs", "21"), ("Slice Registers", "32")
        )
        + vivado_use(2, "Slice Logic Distribution", ("Slice", "9"), ("LUT as Logic", "21"))
        + vivado_use(2, "Memory", ("Block RAM Tile", "0.5"))
        + vivado_use(3, "DSP", ("DSPs", "2")),
        "core_timing_summary_routed.rpt": vivado_timing(
            "Clock Summary", "Clock  Period(ns)  Frequency(MHz)", "clk    5.000       200.000"
        )
        + vivado_timing("Intra Clock Table", "Clock  WNS(ns)", "clk    1.500")
        # The recovery of a reset is slower than any path of the clock's own.
        + vivado_timing("Design Timing Summary", "WNS(ns)  TNS(ns)", "  1.000    0.000"),
    },
    "ise": {
        "core_map.mrp": "  Number of occupied Slices:  9 out of 4,800\n\n"
        "Section 13 - Utilization by Hierarchy\n--------\n"
        + ruled(
            "|",
            ("Module", "Slice Reg", "LUTs", "BRAM/FIFO", "DSP48E"),
            ("top/", "32/32", "21/21", "1/1", "2/2"),
        ),
        "core.twr": 'Timing constraint: TS_clk = PERIOD TIMEGRP "clk" 200 MHz HIGH 50%;\n'
        "9 paths analyzed, 9 endpoints analyzed, 0 failing endpoints\n"
        "0 timing errors detected. (0 component switching limit errors)\n"
        "Minimum period is 4.000ns.\n"
        "Design statistics:\nMinimum period: 4.000ns{1} (Maximum frequency: 250.000MHz)\n",
    },
    "quartus": {
        "core.fit.rpt": quartus(
            "Fitter Resource Utilization by Entity",
            ("Node", "Combinational ALUTs", "Dedicated Logic Registers", "M10Ks", "DSP Blocks"),
            ("|top", "21 (21)", "32 (32)", "1", "2"),
        ),
        "core.sta.rpt": quartus("Clocks", ("Clock Name", "Frequency"), ("clk", "200.0 MHz"))
        + quartus(
            "Slow 1100mV 85C Model Fmax Summary",
            ("Restricted Fmax", "Clock Name"),
            ("256.0 MHz", "clk"),
        )
        + quartus(
            "Slow 1100mV -40C Model Fmax Summary",
            ("Restricted Fmax", "Clock Name"),
            ("250.0 MHz", "clk"),
        ),
    },
}


@pytest.fixture
def stand_in(tmp_path, monkeypatch, empty_cache):
    def install(name, reports, error=None):
        monkeypatch.setenv("PATH", str(tmp_path))
        target = find_target(name)
        program = tmp_path / target.command[0]
        program.write_text(
            f"#!{sys.executable}\nimport sys\nopen(sys.argv[-1]).read()\n"
            f"for name, text in {reports!r}.items():\n    open(name, 'w').write(text)\n"
            f"sys.exit({error!r})\n"
        )
        program.chmod(0o755)
        return target

    return install


@pytest.mark.parametrize("name", REPORTS)
def test_reports_are_read(name, stand_in):
    found = stand_in(name, REPORTS[name]).run(ADDER)

    assert (found.status, found.reason) == (Status.OK, None)
    assert (found.luts, found.ffs, found.brams, found.dsps, found.fmax_mhz) == (21, 32, 1, 2, 250)
    assert (Path(found.folder) / "top.v").read_text() == ADDER.design.files["top.v"]
    assert found.netlist_check == "not run"
    assert found.slices == (None if name == "quartus" else 9)


@pytest.mark.parametrize(
    "name, error, status",
    [
        ("vivado", "ERROR: [DRC UTLZ-1] Resource utilization: Slice LUTs", Status.DID_NOT_FIT),
        ("ise", "ERROR:Map:237 - The design is too large", Status.DID_NOT_FIT),
        ("quartus", "Error (170012): Fitter requires 9 LABs", Status.DID_NOT_FIT),
        ("quartus", "Error (10170): Verilog HDL syntax error", Status.FAILED),
    ],
)
def test_a_design_that_is_too_large_is_told_from_a_failure(name, error, status, stand_in):
    found = stand_in(name, {}, error).run(ADDER)

    assert found.status is status
    assert error in found.reason and found.luts is None


def test_a_lone_register_of_a_cyclone_iv_is_no_lut(stand_in):
    columns = {"Logic Cells": "40 (40)", "LUT-Only LCs": "8 (8)", "LUT/Register LCs": "13 (13)"}
    columns |= {"Dedicated Logic Registers": "32 (32)", "M9Ks": "0", "DSP Elements": "0"}
    fitted = quartus("Fitter Resource Utilization by Entity", columns, columns.values())

    assert stand_in("quartus", REPORTS["quartus"] | {"core.fit.rpt": fitted}).run(ADDER).luts == 21


@pytest.fixture(scope="module")
def job():
    return recorded("reg q; always @(posedge clk) q <= given[0] ^ given[1]; assign result = q;")


@pytest.mark.parametrize("table, status", [("6", Status.OK), ("E", Status.FAILED)])
def test_vivados_netlist_runs_the_vectors(job, stand_in, table, status):
    netlist = f"""`timescale 1 ps / 1 ps
        (* keep_hierarchy = "yes" *) module inner(input clk, input [1:0] given, output q);
          wire \\q[0]_i_1 ;
          LUT2 #(.INIT(4'h{table})) lut (.I0(given[0]), .I1(given[1]), .O(\\q[0]_i_1 ));
          FDRE #(.INIT(1'b0)) q_reg (.C(clk), .CE(1'b1), .D(\\q[0]_i_1 ), .Q(q), .R(1'b0));
        endmodule
        module top(input clk, rst, input [31:0] given, output [31:0] result);
          wire \\<const0> ;
          GND GND (.G(\\<const0> ));
          assign result[31:1] = {{31{{\\<const0> }}}};
          inner inner (.clk(clk), .given(given[1:0]), .q(result[0]));
        endmodule
        `ifndef GLBL
        module glbl(); tri1 GSR; assign (weak1, weak0) GSR = 0; endmodule
        `endif"""
    found = stand_in("vivado", REPORTS["vivado"] | {"routed.v": netlist}).run(job)

    assert found.status is status, found.reason
    assert (found.netlist_check, found.slices) == (("passed", 9) if table == "6" else (None, None))


def test_vivado_gets_a_register_on_every_port():
    job, target = recorded("assign result = ~given;"), find_target("vivado")
    files = target.project(replace(job, settings=target.complete(Settings())))
    verilog = {name: text for name, text in files.items() if name.endswith(".v")}
    ports = {"clk": 1, "port1": 1, "port2": 32}, {"port3": 32}
    model, results = Model.of(Design("port_registers", verilog, *ports)), []
    for given in (5, 6, 7):
        model["port2"] = given
        for model["clk"] in (0, 1):
            model.eval()
        results.append(model["port3"] ^ 0xFFFFFFFF)

    assert results[1:] == [5, 6]


@pytest.mark.parametrize("name", REPORTS)
def test_tcl_runs_each_script_and_takes_a_files_name_as_it_is(name, tmp_path):
    target, source = find_target(name), "a [b] $c.v"
    job = Job(design("", source), target.complete(Settings()))
    for file, text in target.project(job).items():
        (tmp_path / file).write_text(text)
    # Each command of the vendor's only prints its words.
    echo = "proc unknown args {puts [join $args |]; return 1}; rename exec {}; source run.tcl"
    ran = subprocess.run(["tclsh"], input=echo, cwd=tmp_path, capture_output=True, text=True)

    assert not ran.stderr and f"|{job.settings.device}" in ran.stdout
    assert name == "ise" or f"|{source}\n" in ran.stdout


def test_a_users_falling_edge_keeps_its_area_and_gets_no_fmax(stand_in):
    verilog = ADDER.design.files["top.v"].replace("posedge", "negedge")
    found = stand_in("vivado", REPORTS["vivado"]).run(Job(design(verilog, "user_core.v")))

    assert (found.status, found.luts, found.fmax_mhz) == (Status.NOT_TIMED, 21, None)
    assert "falling edge" in found.reason


def test_a_built_in_clock_gate_gets_no_fmax_either(stand_in):
    top = """module top(input clk, enable, given, output reg result);
        wire gated; clock_gate gate(clk, enable, gated); always @(posedge gated) result <= given;
        endmodule"""
    found = stand_in("ise", REPORTS["ise"]).run(Job(design(top + ClockGates.SOURCE)))

    assert (found.status, found.luts, found.fmax_mhz) == (Status.NOT_TIMED, 21, None)


@pytest.mark.parametrize(
    "target, slices, check, source, caveats",
    [
        ("vivado", 9, "passed", "vendor", []),
        ("vivado", None, "not run", "vendor register-to-register", ["vectors", "next to a port"]),
        ("ise", 9, "not run", "vendor register-to-register", ["vectors", "next to a port"]),
        ("quartus", None, "not run", "vendor register-to-register", ["vectors", "next to a port"]),
    ],
)
def test_the_table_says_what_a_vendors_figures_leave_out(target, slices, check, source, caveats):
    ours = next(each for each in shipped() if each.core == "sha256:basic" and each.fmax_mhz)
    theirs = replace(ours, target=target, method="vendor", slices=slices, netlist_check=check)
    table = costs([SimpleNamespace(result=theirs, name=SimpleNamespace(label=theirs.core))])

    assert table.rows[0]["source"] == f"synthesis, {source}"
    assert [each for each in ("vectors", "next to a port") if each in table.note] == caveats


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("cut", [0, 1])
def test_a_cut_report_is_a_failure_and_never_zeros(name, cut, stand_in):
    report, text = list(REPORTS[name].items())[cut]
    found = stand_in(name, REPORTS[name] | {report: text[: len(text) // 3]}).run(ADDER)

    assert (found.status, found.luts, found.fmax_mhz) == (Status.FAILED, None, None)


@pytest.mark.parametrize("name", REPORTS)
def test_without_the_tool_the_result_says_how_to_get_the_project(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    found = find_target(name).run(ADDER)

    assert (found.status, found.luts) == (Status.TOOL_MISSING, None)
    assert f"checker export --target {name}" in found.reason


@pytest.mark.parametrize("name", REPORTS)
@pytest.mark.parametrize("device", ["xc7a35t; exit", "smallest", ""])
def test_only_a_part_number_reaches_the_script(name, device):
    with pytest.raises(InputError, match="no part number"):
        find_target(name).run(replace(ADDER, settings=Settings(device)))
