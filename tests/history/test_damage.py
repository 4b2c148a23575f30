"""A damaged store gives a message, and its good rows still open."""

import json
import sqlite3
from contextlib import closing
from random import Random

import pytest

from host.results.store import Store
from tests.report.made_up import add_sweep, add_synthesis, findings


def execute(statement, *values):
    with closing(sqlite3.connect(Store().path)) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.fixture
def two_cores():
    """Rows 1 to 4 are a profile, a length, a mix and a synthesis of the first."""
    for core in ("a:hit", "a:whole"):
        run = Store().start_run("made up")
        findings(core, lengths=[8]).save(run)
        add_synthesis(run, core)


@pytest.mark.parametrize(
    "damage",
    [
        "result = substr(result, 1, 40)",
        "result = x'ff00fe'",
        "result = '[1, 2]'",
        "result = json_remove(result, '$.design_hash')",
        "request = 'null'",
        "request = '{}'",
        "kind = 'latencz'",
        "run = 'one'",
    ],
)
@pytest.mark.parametrize("row", [1, 2, 4])
def test_a_damaged_row_is_named(cli, two_cores, damage, row):
    execute(f"UPDATE results SET {damage} WHERE id = {row}")
    outcome = cli("report", "--json")

    assert (outcome.status, f"row {row} (" in outcome.err) == (0, True)
    for name in ("measurements", "throughput", "costs-ecp5"):
        assert "a:whole" in {each["core"] for each in outcome.json[name]}
    assert cli("runs").status == 0


def test_no_wrong_value_in_any_field_gives_a_traceback(cli, two_cores):
    chance = Random(0)
    for row, text in execute("SELECT id, result FROM results WHERE id <= 4"):
        result = json.loads(text)
        for name in result:
            for value in chance.sample([None, 0, -1, "", [], {}, [[]], 1e999, {"x": 1}], 3):
                damaged = json.dumps(result | {name: value})
                execute("UPDATE results SET result = ? WHERE id = ?", damaged, row)
                assert "a:whole" in cli("report").out, (name, value)
        execute("UPDATE results SET result = ? WHERE id = ?", text, row)


def test_damaged_tool_versions_lose_no_result(cli, two_cores):
    execute("UPDATE runs SET tools = '{', command = x'ff' WHERE id = 1")

    assert "tool versions of run 1" in cli("runs").err
    assert len(cli("report", "--json").json["measurements"]) == 2


@pytest.mark.parametrize("loss", ["its end", "a page"])
def test_a_file_with_a_part_lost_gives_the_rest(cli, loss):
    add_sweep(Store().start_run("made up"), 1000)
    data = Store().path.read_bytes()
    middle = data.index(b"core5:basic") // 4096 * 4096 + 4096
    rest = b"" if loss == "its end" else b"\xff" * 4096 + data[middle + 4096 :]
    Store().path.write_bytes(data[:middle] + rest)
    outcome = cli("report", "--json")

    assert "is damaged" in outcome.err
    assert (400 if loss == "its end" else 950) < len(outcome.json["measurements"]) < 1000
