"""`checker synth` and `checker export`, on real cores."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from boards.cores import find_core
from crypto_fpga.catalog import CoreSpec
from host import WrongDigestError
from host.results.store import Store
from host.synthesis import Request, Synthesis, synthesise

CORE = "ascon-hash256"
ON_ASIC = ("synth", CORE, "--target", "asic180")


def test_synth_reports_stores_and_repeats_a_result(cli, tool_runs):
    run = cli(*ON_ASIC, "--json")
    (found,) = run.json

    assert (run.status, found["status"], found["core"]) == (0, "ok", f"{CORE}:basic")
    assert (found["luts"], found["brams"], found["dsps"], found["streams"]) == (None, 0, 0, 1)
    # Ascon has 320 bits of state, and 12 rounds for each block of 64 bits.
    assert found["ffs"] > 320 + 64 and found["area_ge"] > 4 * found["ffs"]
    assert (found["block_bits"], found["cycles_per_block"]) == (64, 12)
    assert found["throughput_mbps"] == pytest.approx(64 * found["fmax_mhz"] / 12)
    assert cli("hash", CORE, "--text", "", "--json").json["design_hash"] == found["revision"]
    assert (found["netlist_check"], found["pads"], found["slices"]) == ("passed", False, None)
    at_ports = cli("hash", CORE, "--hex", "00" * 64, "--link", "ports", "--json").json
    assert found["latency_cycles"] == at_ports["cycles"]["total"]
    assert found["latency_ns"] == pytest.approx(1000 * found["latency_cycles"] / found["fmax_mhz"])

    (record,) = Store().records("synthesis")
    tool_runs.clear()
    assert record.result | {"label": found["label"]} == found
    again = synthesise([record.request["core"]], Request.from_json(record.request))
    assert again == [Synthesis.from_json(found)]
    assert not tool_runs


def test_the_scope_axis_pads_and_costs_more(cli):
    fifo, axis = (cli(*ON_ASIC, "--scope", scope, "--json").json[0] for scope in ("fifo", "axis"))

    assert (axis["pads"], axis["scope"], axis["netlist_check"]) == (True, "axis", "passed")
    assert axis["area_ge"] > fifo["area_ge"] and axis["cycles_per_block"] == 12


def test_a_result_without_the_later_fields_loads_with_nulls(cli):
    (found,) = cli(*ON_ASIC, "--json").json
    later = (
        "slices",
        "pads",
        "latency_cycles",
        "latency_ns",
        "revision",
        "netlist_check",
        "reader",
    )
    loaded = Synthesis.from_json({name: found[name] for name in found if name not in later})

    assert loaded.to_json() == Synthesis.from_json(found).to_json() | dict.fromkeys(later)


def test_a_core_with_ports_of_its_own_is_measured_bare(cli):
    manifest = Path(__file__).parents[2] / "examples" / "lwc-ascon"
    core, axis = (
        cli("synth", manifest, "--target", "asic180", "--scope", scope, "--json").json[0]
        for scope in ("core", "axis")
    )

    assert (core["pads"], core["netlist_check"]) == (True, "passed")
    assert core | {"scope": "axis"} == axis


def test_effort_reports_the_settings_that_repeat_the_best(cli):
    (found,) = cli(*ON_ASIC, "--effort", 2, "--json").json
    options = cli(*ON_ASIC, "--effort", 2).out.split("To repeat the best: ")[1].split()
    (again,) = cli(*ON_ASIC, *options, "--json").json

    assert len(found["runs"]) == 2
    assert (again["fmax_mhz"], again["area_ge"]) == (found["fmax_mhz"], found["area_ge"])
    assert found["median_fmax_mhz"] == pytest.approx(
        sum(run["fmax_mhz"] for run in found["runs"]) / 2, abs=0.01
    )


def test_details_show_the_critical_path(cli):
    assert "/CLK (DFFPOSX1)" in cli(*ON_ASIC, "--details").out


def test_a_wrong_core_is_never_synthesised(tool_runs):
    # The two versions of JH have the same ports, and differ in their rounds.
    older = replace(find_core("jh256-r2").architecture, is_external=True)
    impostor = CoreSpec(find_core("jh256").algorithm, older)
    with pytest.raises(WrongDigestError):
        synthesise([impostor], Request("asic180"))
    assert not tool_runs


def test_a_missing_tool_is_a_result_and_exit_status_4(cli, monkeypatch):
    monkeypatch.setattr("boards.tools.synthesis.vendor.Vivado.command", ("no-such-vivado",))
    run = cli("synth", CORE, "--target", "vivado", "--json")

    assert (run.status, run.json[0]["status"], run.json[0]["luts"]) == (4, "tool missing", None)
    assert run.json[0]["throughput_mbps"] is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target ecp6", "Unknown target"),
        ("--device LFE5U-99F", "no device"),
        ("--target xc5v --seed 2", "no seed"),
        ("--target xc5v --effort 3", "mapping alone"),
        ("--effort 0", "number of runs"),
        ("--clock nan", "clock must be"),
        ("--time-limit 0", "above zero"),
        ("--jobs 0", "--jobs"),
        ("--time-limit 0", "above zero"),
        ("--link stream", "no link"),
        ("--scope link --link ports", "scope `fifo`"),
        ("--liberty cells.lib", "for the target asic180"),
        ("--target asic180 --liberty missing.lib", "not a file"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(cli, options, cause):
    run = cli("synth", CORE, *options.split())

    assert run.status == 2 and cause in run.err


def test_exported_verilog_hashes_on_another_simulator(cli, tmp_path):
    exported = cli("export", "sha256", "--out", tmp_path, "--json").json
    (tmp_path / "bench.v").write_text("""
        module bench;
            reg clk = 0, rst = 1;
            reg [511:0] block = {"abc", 8'h80, 416'd0, 64'd24};
            reg [3:0] sent = 0;
            wire ready, valid;
            wire [63:0] word;
            hash_fifo core(
                .clk(clk), .rst(rst), .variant_0(3'd0), .din_0(block[511:448]), .din_last_0(1'b1),
                .din_valid_0(offers), .din_ready_0(ready),
                .dout_0(word), .dout_valid_0(valid), .dout_ready_0(1'b1));
            wire offers = !rst && sent < 8;
            always #1 clk = !clk;
            always @(posedge clk) begin
                if (offers && ready) begin block <= block << 64; sent <= sent + 1; end
                if (valid) $write("%h", word);
            end
            initial begin #8 rst = 0; #400 $finish; end
        endmodule""")
    subprocess.run(["iverilog", *exported["files"], "bench.v"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(["vvp", "-n", "a.out"], cwd=tmp_path, text=True)

    assert printed.startswith("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")


def test_export_replaces_no_edited_file_unless_forced(cli, tmp_path):
    command = ("export", CORE, "--out", tmp_path, "--target", "ise", "--clock", 150)
    assert cli(*command).status == cli(*command).status == 0
    assert "150 MHz" in (tmp_path / "core.ucf").read_text()
    (tmp_path / "core.ucf").write_text("mine")

    assert cli(*command).status == 2 and (tmp_path / "core.ucf").read_text() == "mine"
    assert cli(*command, "--force").status == 0 and "150 MHz" in (tmp_path / "core.ucf").read_text()
