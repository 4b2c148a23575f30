"""Extendable output, a core's own ports, and cores that pad."""

import hashlib
import shutil
from pathlib import Path

import pytest

from host.metrics import LatencyTerms
from host.verify.known_answers import sample_message
from tests.report.reading import chart, table

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("core", "block_bits", "output_bits"),
    [("shake128", 1344, 4032), ("shake128", 1344, 1600), ("ascon-xof128", 64, 1024)],
)
def test_the_terms_explain_a_longer_output(cli, core, block_bits, output_bits):
    entries = cli("latency", core, "--bits", "0,2720", "--output-bits", output_bits, "--json").json
    squeezes = (output_bits - 1) // block_bits - 255 // block_bits
    fetches = (output_bits - 256) / block_bits

    for each in entries:
        terms, cycles = LatencyTerms(**each["terms"]), each["cycles"]
        assert each["output_bits"] == output_bits
        assert terms.core_cycles(each["blocks"], squeezes) == cycles["core"]
        assert terms.total_cycles(each["blocks"], squeezes, fetches) == pytest.approx(
            cycles["total"]
        )


def test_output_lengths_stay_apart_in_the_store(cli):
    for output in ([], ["--output-bits", 4032], ["--output-bits", 256]):
        [entry] = cli("latency", "shake128", "--bits", 272, *output, "--json").json
        cli("throughput", "shake128", "--packets", 34, *output)
    report = cli("report", "--json").json
    totals = {row["output_bits"]: row["total_cycles"] for row in report["measurements"]}

    assert entry["digest"] == hashlib.shake_128(sample_message(272).to_bytes()).hexdigest(32)
    assert list(totals) == [256, 4032] and totals[256] < totals[4032]
    assert {row["output_bits"]: row["cycles"] for row in report["throughput"][1:]} == totals
    assert len(report["terms"]) == len(report["performance"]) == len(report["designs"]) == 1
    assert cli("rerun").status == 0


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("latency sha256 --output-bits 512", "does not extend"),
        ("throughput shake128 --hmac --output-bits 512", "HMAC"),
        ("latency shake128 --bits 0-80000 --output-bits 1000000", "outputs add up"),
        ("latency shake128 --output-bits 99999999999", "An output has"),
    ],
)
def test_an_output_that_cannot_be_had_is_refused(cli, command, complaint):
    outcome = cli(*command.split())

    assert (outcome.status, complaint in outcome.err) == (2, True)


def test_hmac_runs_on_an_extendable_output(cli):
    assert len(cli("throughput", "shake128", "--packets", 8, "--hmac", "--json").json) == 3


def test_the_ports_are_measured_stored_and_repeated_like_a_link(cli):
    stream, ports = cli("latency", "sha256", "--bits", 512, "--link", "stream,ports", "--json").json
    [hashed] = [cli("hash", "sha256", "--hex", "00" * 64, "--link", "ports", "--json").json]

    assert (ports["link"], ports["cycles"]) == ("ports", hashed["cycles"])
    assert ports["cycles"]["total"] < stream["cycles"]["total"]
    assert cli("throughput", "sha256", "--link", "ports", "--hmac").status == 0
    assert {row["core"] for row in cli("report", "--json").json["designs"]} == {"sha256"}
    assert cli("rerun").status == 0


def test_a_core_that_pads_is_marked_and_its_headers_are_counted(cli):
    [entry] = cli("latency", EXAMPLES / "lwc-ascon", "--bits", 64, "--json").json

    # An instruction and a segment header, of two link words each.
    assert (entry["pads"], entry["terms"]["i_length"]) == (True, 4 * 3)
    assert "Pads itself: yes" in cli("report", "--only", "terms").out


def test_an_edit_renames_what_was_measured_on_another_link(cli, tmp_path):
    folder = shutil.copytree(EXAMPLES / "lwc-ascon", tmp_path / "core")
    cli("latency", folder, "--bits", 64, "--link", "classic,ports")
    assert len({row["core"] for row in cli("report", "--json").json["designs"]}) == 1
    source = folder / "ascon_lwc.sv"
    source.write_text(source.read_text().replace("endmodule", "wire spare = 0;\nendmodule"))
    cli("latency", folder, "--bits", 64)

    names = {row["link"]: row["core"] for row in cli("report", "--json").json["designs"]}
    assert names["ports"].startswith(f"{names['classic']} (earlier ")


def test_core_cycles_beyond_the_burst_are_unknown_and_never_zero(cli, tmp_path):
    folder = shutil.copytree(EXAMPLES / "lwc-ascon", tmp_path / "core")
    with (folder / "core.toml").open("a") as manifest:
        manifest.write("burst_bytes = 80\n")
    short, long = cli("latency", folder, "--bits", "64,4096", "--json").json
    imix = cli("throughput", folder, "--packets", "imix", "--json").json[1]
    alone = chart("latency").panels[-1]

    assert short["cycles"]["core"] > short["terms"]["i_core"] > 0
    assert long["cycles"]["core"] is imix["cycles"]["core"] is None
    assert (alone.title, alone.series[0].x) == ("Core alone", [64])


def test_each_listed_value_of_a_parameter_is_a_core_of_its_own(cli, own_core, tmp_path):
    manifest = own_core(("module my_core (", "module my_core #(parameter W = 0) ("))
    manifest.write_text(manifest.read_text() + "\n[parameters]\nW = [1, 2]\n")
    labels = [each["label"] for each in cli("latency", manifest, "--bits", 64, "--json").json]

    assert len(set(labels)) == 2
    assert [row["core"] for row in table(cli, "measurements", manifest)] == labels
    assert [row["core"] for row in table(cli, "measurements", f"{manifest}:W=2")] == labels[1:]
    assert cli("baseline", tmp_path / "baseline.json").status == 0
    assert cli("rerun", "--baseline", tmp_path / "baseline.json", "--json").json["same"] == 4
