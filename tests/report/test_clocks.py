"""A time uses a clock that the measured design reaches."""

import pytest

from tests.report.made_up import add_synthesis, findings, synthesis
from tests.report.reading import chart, rows, table

CORE = "sha256:basic"


@pytest.mark.parametrize(
    "other",
    [
        {"scope": "fifo"},
        {"scope": "core"},
        {"link": "stream"},
        {"design": "edited"},
        {"target": "ice40"},
    ],
)
def test_the_fmax_of_anything_else_gives_no_time(cli, run, other):
    findings(CORE).save(run)
    add_synthesis(run, CORE, **other)
    [row] = table(cli, "performance")

    assert row["clock_mhz"] is row["latency_us"] is row["throughput_mbps"] is None
    assert chart("latency").panels[0].y_label == "Latency (cycles)"


def test_each_link_has_its_own_fmax_and_the_ports_that_of_their_scope(cli, run):
    for link in ("classic", "two-cycle", "stream", "ports"):
        findings(CORE, link=link).save(run)
    add_synthesis(run, CORE, fmax_mhz=90.0)
    add_synthesis(run, CORE, link="stream", fmax_mhz=80.0)
    add_synthesis(run, CORE, scope="fifo", design_hash=f"ports {CORE}", fmax_mhz=200.0)
    clocks = {row["link"]: row["clock_mhz"] for row in table(cli, "performance")}

    assert clocks == {"classic": 90, "two-cycle": None, "stream": 80, "ports": 200}
    assert "checker synth sha256 --scope link --link two-cycle\\`" in cli("report").out


def test_only_a_real_board_lends_its_clock_unasked(cli, run):
    findings(CORE).save(run)
    findings(CORE, board="ulx3s").save(run)
    found = rows(cli, "performance")

    assert (found["sha256 (ulx3s)"]["clock_mhz"], found["sha256 (sim)"]["clock_mhz"]) == (24, None)
    assert rows(cli, "performance", "--clock", "board")["sha256 (sim)"]["clock_mhz"] == 24


def test_a_given_clock_above_the_fmax_is_pointed_out(cli, run):
    findings(CORE).save(run)
    add_synthesis(run, CORE)

    assert "reaches only 100.0 MHz" in cli("report", "--clock", 101).out
    assert "reaches only" not in cli("report", "--clock", 100).out


def test_shipped_results_serve_the_measured_designs_until_one_is_stored(cli, run, shipped):
    shipped += [synthesis(core, fmax_mhz=80.0) for core in (CORE, "jh256:basic")]
    findings(CORE).save(run)

    assert list(rows(cli, "costs-ecp5")) == ["sha256"]
    assert rows(cli, "performance")["sha256"]["clock_mhz"] == 80
    add_synthesis(run, CORE, fmax_mhz=90.0)
    assert rows(cli, "performance")["sha256"]["clock_mhz"] == 90
    assert rows(cli, "costs-ecp5")["sha256"]["fmax_mhz"] == 90


def test_a_core_without_a_clock_changes_no_answer_in_time(cli, run):
    for core, i_core, mhz in (("a:lean", 10, 20.0), ("a:fast", 65, 200.0), ("a:untimed", 5, None)):
        findings(core, i_core).save(run)
        add_synthesis(run, core, fmax_mhz=mhz)
    page = cli("report", "--format", "html", "--only", "ranking", "--only", "performance").out

    assert list(rows(cli, "ranking")) == ["a:fast", "a:lean", "a:untimed"]
    assert "Fastest for 64 bytes: a:fast, 1.850 µs, among the 2 of 3 with a clock" in page
    assert "for want of a clock: a:untimed." in page
    assert "the fastest of 2: a:fast, 636 Mbit/s" in page
    assert [(p.y_label, len(p.series)) for p in chart("latency").panels[::2]] == [
        ("Latency (µs)", 2),
        ("Latency (cycles)", 1),
    ]


def test_only_a_clock_gives_a_table_of_times(cli, run):
    findings(CORE).save(run)

    assert "latency-us" not in cli("report", "--json").json
    assert "latency-us" in cli("report", "--json", "--clock", 100).json
