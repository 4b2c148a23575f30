import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from host.results.store import Store
from tests.studies.own_core import SLOWER, WRONG, write_core

# Adds pairs of results, and prints each number once it is stored.
WRITER = """
import sys
from host.results.store import Store
run = Store(sys.argv[1]).start_run("writer")
for number in range(int(sys.argv[2])):
    run.add("latency", {}, [{"number": number}] * 2)
    print(number, flush=True)
"""


def writer(path, count):
    command = [sys.executable, "-c", WRITER, path, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_a_run_records_its_design_board_tools_and_command(cli):
    [shown] = cli("latency", "sha256", "--bits", "8", "--json").json
    [run] = cli("runs", "--json").json
    [record] = Store().records("latency")

    assert run["command"] == "checker latency sha256 --bits 8 --json"
    assert {"sasebo-checker", "verilator", "migen", "litex", "python"} <= set(run["tools"])
    for key in ("core", "design_hash", "board", "link", "source", "digest", "cycles"):
        assert record.result[key] == shown[key]


def test_hashing_stores_nothing(cli):
    assert cli("hash", "sha256", "--text", "private").status == 0
    assert not Store().path.exists()


def test_two_writers_of_a_new_file_lose_nothing(tmp_path):
    path = tmp_path / "new folder" / "both.sqlite"
    for process in [writer(path, 30), writer(path, 30)]:
        process.communicate(timeout=120)

    assert [run.results for run in Store(path).runs()] == [60, 60]


def test_a_killed_writer_keeps_what_it_had_added(tmp_path):
    with writer(tmp_path / "killed.sqlite", 10**6) as process:
        confirmed = [int(process.stdout.readline()) for _ in range(10)]
        process.kill()
    numbers = [each.result["number"] for each in Store(tmp_path / "killed.sqlite").records()]

    assert numbers[::2] == numbers[1::2]
    assert set(confirmed) <= set(numbers)


@pytest.mark.parametrize("kind", ["text", "another program's", "newer"])
def test_a_file_that_is_not_ours_is_left_alone(cli, tmp_path, kind):
    path = tmp_path / "other"
    if kind == "text":
        path.write_text("my thesis\n" * 100)
    elif kind == "newer":
        Store(path).start_run("old")
        execute(path, "PRAGMA user_version = 2")
    else:
        execute(path, "CREATE TABLE notes (text)")
    before = path.read_bytes()

    for command in (["latency", "sha256"], ["report"], ["rerun"]):
        outcome = cli(*command, "--results", path)
        assert (outcome.status, "Cannot use" in outcome.err) == (2, True)
    assert path.read_bytes() == before


def test_rerun_finds_nothing_when_nothing_changed(cli):
    cli("latency", "sha256", "--bits", "8,512")
    cli("throughput", "sha256", "--packets", "40", "--hmac")
    outcome = cli("rerun", "--json")

    assert outcome.status == 0
    assert outcome.json == {"same": 6, "differences": [], "errors": []}
    assert "no run 3" in cli("rerun", 3).err


def test_rerun_lists_what_an_edit_changed(cli, own_core, tmp_path, monkeypatch):
    monkeypatch.chdir(own_core().parent)
    [before] = cli("latency", "core.toml", "--bits", "64", "--json").json
    monkeypatch.chdir(tmp_path)
    own_core(*SLOWER)
    outcome = cli("rerun", "--json")
    changes = {(each["result"], each["field"]): each for each in outcome.json["differences"]}

    assert outcome.status == 1
    total = changes["classic, 64 bits", "cycles.total"]
    assert total["stored"] == before["cycles"]["total"] < total["now"]
    assert ("classic, long messages", "design_hash") in changes
    assert ("classic, 64 bits", "digest") not in changes
    assert "cycles.total" in cli("rerun").out


def test_rerun_goes_on_after_a_core_that_now_fails(cli, own_core):
    cli("latency", own_core(), "--bits", "64")
    cli("latency", "sha256", "--bits", "64")
    own_core(*WRONG)
    outcome = cli("rerun")

    assert outcome.status == 1
    assert "Not repeated: Run 1" in outcome.err
    assert "2 results are the same" in outcome.out


def test_rerun_covers_synthesis(cli, own_core):
    options = ["--target", "xc7", "--scope", "link"]
    [built] = cli("synth", own_core(), *options, "--json").json
    assert cli("rerun", "--json").json == {"same": 1, "differences": [], "errors": []}
    execute(Store().path, "UPDATE results SET result = json_set(result, '$.luts', 1)")

    [difference] = cli("rerun", "--json").json["differences"]
    assert (difference["field"], difference["stored"], difference["now"]) == (
        "luts",
        1,
        built["luts"],
    )


def test_synth_tells_two_designs_of_one_name_apart(cli, tmp_path):
    cores = write_core(cli, tmp_path / "quick"), write_core(cli, tmp_path / "slow", *SLOWER)
    command = "synth", *cores, "--target", "xc7", "--scope", "link", "--jobs", 1
    labels = [f"ascon-hash256:my_core ({folder})" for folder in ("quick", "slow")]

    assert [each["label"] for each in cli(*command, "--json").json] == labels
    assert all(label in cli(*command).out for label in labels)
