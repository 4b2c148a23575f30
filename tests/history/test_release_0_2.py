"""A store and a baseline that release 0.2 wrote, with every kind of result, and its report."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from host.history.baseline import read_baseline
from host.results.store import Store
from tests.history.old_stores import HERE, restore

# At the ports of a bare core, these are unknown.
OF_THE_CORE = ("core_", "i_core", "i_final", "i_squeeze", "interface_")
LONG = "long messages"


def test_the_store_gives_every_figure_that_it_gave(cli, tmp_path, monkeypatch):
    for module in ("host.studies.stored", "host.studies.clocks"):
        monkeypatch.setattr(f"{module}.shipped", list)
    restore("0.2", tmp_path)
    before = Store().path.read_bytes()
    outcome = cli("report", "--json", "--clock", 100)
    expected = json.loads((HERE / "report-0.2.json").read_text())

    assert (outcome.err, Store().path.read_bytes()) == ("", before)
    # The table of designs has those of every kind of measurement besides.
    for row in expected.pop("designs"):
        runs = set(row.pop("runs").split())
        [found] = [each for each in outcome.json["designs"] if row.items() <= each.items()]
        assert runs <= set(found["runs"].split())
    for name, rows in expected.items():
        for found, row in zip(outcome.json[name], rows, strict=True):
            keys = [k for k in row if row.get("link") != "ports" or not k.startswith(OF_THE_CORE)]
            if row.get("link") == "ports" and row.get("workload", LONG) != LONG:
                row["workload"] += " (without the cycles between messages)"
            assert {key: found[key] for key in keys} == {key: row[key] for key in keys}, name


def test_a_bare_cores_whole_time_is_not_given_as_its_work(cli, tmp_path):
    restore("0.2", tmp_path)
    report = cli("report", "--json", "--link", "ports").json

    for name in ("measurements", "throughput", "workloads"):
        assert {row["core_cycles"] for row in report[name]} == {None}
    assert report["workloads"][0]["interface_percent"] is None


def test_the_baseline_opens_whole():
    path = HERE / "baseline-0.2.json"

    assert len(read_baseline(path)) == len(json.loads(path.read_text())["results"]) == 20


def test_a_total_without_the_gaps_says_why_it_differs(cli, tmp_path):
    shutil.copytree(HERE.parents[1] / "examples/axis-keccak", tmp_path / "axis")
    content = json.loads((HERE / "baseline-0.2.json").read_text())
    content["results"] = [each for each in content["results"] if each["kind"] == "workload"][:1]
    content["results"][0]["result"]["cycles"]["total"] -= 10
    (tmp_path / "b.json").write_text(json.dumps(content))
    outcome = cli("rerun", "--baseline", tmp_path / "b.json")

    assert outcome.status == 1 and "without the cycles between messages" in outcome.out


@pytest.mark.full
def test_the_baseline_is_repeated(cli, tmp_path):
    shutil.copytree(HERE.parents[1] / "examples/axis-keccak", tmp_path / "axis")
    outcome = cli(
        "rerun", "--baseline", shutil.copy(HERE / "baseline-0.2.json", tmp_path), "--json"
    )

    assert outcome.json["errors"] == [] and outcome.json["same"] >= 7


def test_results_of_an_architecture_that_is_gone_still_open(cli):
    dump = (HERE / "store-0.2.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(Store().path)) as database:
        database.executescript(dump.replace("sha256:basic", "sha256:best-multi"))

    outcome = cli("report", "--json", "--clock", 100)

    assert outcome.err == ""
    assert "sha256:best-multi" in {row["core"] for row in outcome.json["measurements"]}
