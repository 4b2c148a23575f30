import hashlib
from pathlib import Path
from statistics import geometric_mean

import pytest

from host import Checker
from host.metrics import LatencyTerms
from host.studies import parse_lengths
from host.verify.known_answers import sample_message
from tests.studies.own_core import NO_BUSY, WRONG

# Equation 7 on the rows of Kobayashi's Table 2, for 1024 bits.
PAPER_CYCLES = {
    **{"sha256": 495, "skein256-256-r2": 371, "cubehash256-r2": 531, "blake32": 414},
    **{"echo256": 458, "groestl256-r2": 379, "hamsi256": 471, "shabal256": 631, "luffa256": 345},
}


def test_json_lists_a_measurement_for_each_length(cli):
    entries = cli("latency", "sha256", "--clock", "100", "--json").json

    assert [each["message_bits"] for each in entries] == [128, 256, 384, 512, 1024]
    last = entries[-1]
    assert (last["core"], last["link"], last["padded_bits"]) == ("sha256:basic", "classic", 1536)
    assert last["digest"] == hashlib.sha256(sample_message(1024).to_bytes()).hexdigest()
    assert last["cycles"] == {"total": 531, "core": 195, "input": 288, "output": 48}
    assert last["terms"] == {"i_in": 96, "i_core": 65, "i_final": 0, "i_out": 48, "i_length": 0}
    assert last["clock"] == {"mhz": 100, "name": "given"}
    assert last["latency_us"] == {"total": 5.31, "core": 1.95}


def test_the_measured_terms_explain_every_length_on_the_classic_link(cli):
    entries = cli("latency", "blake32", "luffa256", "--bits", "0-3000:97", "--json").json

    assert len(entries) == 2 * 31
    for each in entries:
        terms = LatencyTerms(**each["terms"])
        assert terms.total_cycles(each["blocks"]) == each["cycles"]["total"]
        assert terms.core_cycles(each["blocks"]) == each["cycles"]["core"]


def test_cores_and_links_stand_side_by_side(cli):
    out = cli("latency", "sha256", "--link", "classic,stream", "--bits", "8,1024", "--details").out
    rows = [" ".join(line.split()) for line in out.splitlines()]

    assert "sha256 classic 209 65 531 195" in rows
    assert "sha256 stream 114 65 244 195" in rows
    assert "I_final" in out and "Source: simulated" in out


def test_stream_needs_2_3_times_fewer_cycles_than_the_paper(cli):
    rows = cli("demo", "--link", "stream", "--json").json["against-paper"]

    assert {row["core"]: row["published_total_cycles"] for row in rows} == PAPER_CYCLES
    assert geometric_mean(PAPER_CYCLES[row["core"]] / row["total_cycles"] for row in rows) >= 2.3


@pytest.mark.parametrize(
    ("link", "column"),
    [("classic", 5), pytest.param("two-cycle", 6, marks=pytest.mark.full), ("stream", 7)],
)
def test_the_docs_give_the_demos_cycles(cli, link, column):
    page = (Path(__file__).parents[2] / "docs/measuring.md").read_text(encoding="utf-8")
    documented = {
        cells[0].strip("`"): cells
        for line in page.splitlines()
        for cells in [line.strip("| ").split(" | ")]
    }
    rows = cli("demo", "--link", link, "--json").json["against-paper"]

    for row in rows:
        assert documented[row["core"]][column].split()[0] == str(row["total_cycles"])
        if link == "classic":
            terms = ("i_in", "i_core", "i_final", "i_out")
            pairs = [f"{row[key]} ({row['published_' + key]})" for key in terms]
            assert documented[row["core"]][1:5] == pairs
    assert f"{geometric_mean(row['times_fewer'] for row in rows):.2f}" in page


def test_the_demo_prints_table_2_beside_the_paper(cli):
    outcome = cli("demo")
    rows = {
        line.split()[0]: " ".join(line.split())
        for line in outcome.out.partition("\nPerformance")[2].splitlines()[::-1]
        if line
    }

    assert outcome.status == 0
    assert outcome.out.startswith("The paper's Table 2 is reproduced in cycles: 8 of 9 within")
    assert outcome.out.count("\nCore ") == 3, "no table is cut in two"
    assert rows["Luffa"].startswith("Luffa 57 9 1002 6343 1.55 0.242")
    assert rows["luffa256"].startswith("luffa256 57 9 ")


def test_a_core_without_busy_has_a_bound_and_no_core_cycles(cli, own_core):
    manifest = own_core(*NO_BUSY)
    [entry] = cli("latency", manifest, "--bits", "64", "--json").json
    cycles = entry["cycles"]

    assert cycles["core"] is entry["terms"]["i_core"] is entry["latency_us"]["core"] is None
    assert entry["core_bound"] == cycles["total"] - cycles["input"] - cycles["output"] > 0
    assert "Bound" in cli("latency", manifest, "--bits", "64").out
    assert cli("report", "--format", "html").status == 0


def test_a_wrong_core_gives_no_result(cli, own_core):
    outcome = cli("latency", own_core(*WRONG), "--json")

    assert (outcome.status, outcome.out) == (1, "")
    assert "wrong digest" in outcome.err
    assert "holds no results" in cli("report").err


def test_a_long_sweep_equals_single_measurements(cli):
    entries = cli("latency", "sha256", "--bits", "0-4800", "--json", "--no-store").json

    assert [each["message_bits"] for each in entries] == list(range(0, 4801, 8))
    with Checker("sha256") as checker:
        assert entries[550]["cycles"] == checker.hash(bytes(550)).cycles._asdict()
    assert cli("runs", "--json").json == []


def test_lengths_are_lists_and_ranges():
    assert parse_lengths("512, 0-16,100 - 300:100 512") == [0, 8, 16, 100, 200, 300, 512]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--bits", "12x"], "not a length"),
        (["--bits", "1,024"], "not a length"),
        (["--bits", ""], "at least one"),
        (["--bits", "9-1"], "empty"),
        (["--bits", "0-999999999999:1"], "at most 100000"),
        (["--bits", "9999999999999"], "A length runs"),
        (["--bits", "0-1000000000:100000"], "add up"),
        (["--link", "usb"], "Unknown link"),
        (["--clock", "0"], "not a frequency"),
        (["--clock", "nan"], "not a frequency"),
        (["--clock", "xc5v"], "target with timing"),
        (["luffa256", "--port", "no-such-port"], "one core"),
    ],
)
def test_bad_options_are_refused(cli, options, complaint):
    outcome = cli("latency", "sha256", *options)

    assert outcome.status == 2
    assert complaint in outcome.err
