"""A store that release 0.1 wrote, with every kind of record."""

import sqlite3
from contextlib import closing

import pytest

from host.results.store import Store
from tests.history.old_stores import restore

MINE, LWC = "ascon-hash256:my_core", "ascon-hash256:ascon_lwc"


@pytest.fixture(autouse=True)
def old_store(own_results, tmp_path):
    restore("0.1", tmp_path)


def test_it_opens_whole_and_is_left_as_it_was(cli, tmp_path):
    before = Store().path.read_bytes()
    outcome = cli("report", "--json", "--clock", "asic180")
    report = outcome.json

    assert outcome.err == ""
    assert len(cli("runs", "--json").json) == 8
    assert [
        (r["core"], r["link"], r["message_bits"], r["total_cycles"]) for r in report["measurements"]
    ] == [
        *((LWC, "classic", 64, 109), (MINE, "classic", 64, 132)),
        *(("sha256", "classic", 8, 209), ("sha256", "classic", 512, 370)),
        ("sha256", "stream", 512, 179),
    ]
    mixes = [row["cycles"] for row in report["throughput"] if row["workload"] != "long messages"]
    assert sorted(mixes) == sorted(r.result["total_cycles"] for r in Store().records("throughput"))
    assert [(r["core"], r["area"]) for r in report["costs-asic180"]] == [(MINE, 8056.6)]
    assert [(r["core"], r["area"]) for r in report["costs-xc7"]] == [(MINE, 781)]
    assert {r["core"]: r["clock_mhz"] for r in report["performance"]}[MINE] == 581.7
    assert "wrong digest: ascon-hash256:broken" in cli("report").out
    assert cli("report", "--format", "html", "--published").status == 0
    assert Store().path.read_bytes() == before


def test_new_results_join_it(cli):
    [new] = cli("latency", "sha256", "--bits", 16, "--json").json
    found = cli("report", "sha256", "--json").json["designs"]

    assert [row["design_hash"] for row in found if row["core"] == "sha256"][0] == new["design_hash"]
    assert {row["link"] for row in found} == {"classic", "stream"}


def test_its_cycles_repeat(cli):
    outcome = cli("rerun", 1, 3, 4, "--json").json

    assert outcome["errors"] == []
    assert {each["field"] for each in outcome["differences"]} <= {"design_hash"}


@pytest.mark.parametrize("is_known", [True, False], ids=["from a study", "from the folder above"])
def test_a_manifest_stored_as_it_was_typed_is_found(cli, tmp_path, monkeypatch, is_known):
    cli("new-core", tmp_path / "mine")
    monkeypatch.chdir("/" if is_known else tmp_path / "mine")
    if not is_known:
        with closing(sqlite3.connect(Store().path)) as database, database:
            database.execute("DELETE FROM results WHERE run != 7")
    outcome = cli("rerun", 7, "--json").json

    assert outcome["errors"] == []
    assert outcome["same"] or outcome["differences"]


def test_a_negative_count_of_length_words_is_worked_out_again(cli):
    """The row of a core that pads 64-bit blocks, had its header taken 3 cycles in place of 12."""
    changes = "'$.terms.i_length', -9, '$.table_cycles.input', 195"
    with closing(sqlite3.connect(Store().path)) as database, database:
        database.execute(f"UPDATE results SET result = json_set(result, {changes}) WHERE id = 13")

    assert cli("report", LWC, "--json").json["terms"][0]["i_length"] == 3
