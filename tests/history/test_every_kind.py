"""Each kind of measurement, on its whole way: store, report, repeat, baseline, edit and damage."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from host.history.kinds import KINDS, kind_of
from host.history.select import select
from host.results.store import Store
from tests.studies.own_core import SLOWER, write_core

CORE = "ascon-hash256:my_core"
EXAMPLE = Path(__file__).parents[2] / "examples/block-sha256"

# The command that stores it, its table, a field that a baseline guards, and a better value of that.
WAYS = {
    "comparison": ("compare CORE --bytes 8 --jobs 1", "comparison", "energy_nj", 0.001),
    "profile": ("latency CORE --bits 64", "performance", "cycles_per_block", 1),
    "latency": ("latency CORE --bits 64", "measurements", "cycles.total", 1),
    "throughput": ("throughput CORE --packets 40", "throughput", "total_cycles", 1),
    "synthesis": ("synth CORE --target xc7 --scope link --jobs 1", "costs-xc7", "luts", 1),
    "workload": ("workload calls.csv CORE", "workloads", "cycles.total", 1),
    "energy": ("energy CORE --bits 64", "energy", "energy_nj", 0.001),
    "leakage": ("leakage CORE --traces 200 --jobs 1", "leakage", "leaks", False),
    "attack": ("attack CORE --hmac --noise 1", "attacks", "recovered", False),
}


def write_sha256(cli, folder, *edits):
    """For a kind that knows nothing of Ascon."""
    shutil.rmtree(folder, ignore_errors=True)
    source = shutil.copytree(EXAMPLE, folder) / "sha256_block.v"
    if edits:
        source.write_text(source.read_text().replace("t < 64", "!t[6]"))
    return folder / "core.toml"


OTHER_CORES = {"attack": ("sha256:sha256_block", write_sha256)}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_the_whole_way(cli, tmp_path, monkeypatch, kind):
    assert kind.name in WAYS, f"Add a row for {kind.name!r} to WAYS in this file."
    command, table, field, better = WAYS[kind.name]
    project = tmp_path / "project"
    core, write = OTHER_CORES.get(kind.name, (CORE, write_core))
    manifest = write(cli, project / "rtl")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.csv").write_text("algorithm,input bytes\nascon-hash256,16\n")

    def names(*options):
        return {row["core"] for row in cli("report", "--json", *options).json.get(table, [])}

    def differences(*options):
        outcome = cli("rerun", *options, "--jobs", 1, "--json")
        assert outcome.json["errors"] == []
        return outcome.status, {each["field"] for each in outcome.json["differences"]}

    # It is stored once however often it runs, and its form is filled in again from its rows.
    for _ in range(2):
        assert cli(*command.replace("CORE", "project/rtl").split()).status == 0
    [entry] = [each for each in select(Store()).entries if kind_of(each) is kind]
    assert entry.run == 2
    assert entry.request["core"] == str(manifest), "Store `spec.reference`, not what was typed."
    assert names() == names(manifest) == {core}
    if kind.form:
        assert kind.form.read(kind.form.of([entry]).typed()) == kind.form.of([entry])
    assert differences(2) == (0, set())

    # Its baseline holds in a clone, until a guarded figure is worse than the file says.
    assert cli("baseline", project / "baseline.json", manifest).err == ""
    baseline = shutil.copytree(project, tmp_path / "clone") / "baseline.json"
    assert str(tmp_path) not in baseline.read_text()
    assert differences("--baseline", baseline) == (0, set())
    content = json.loads(baseline.read_text())
    [result] = [each["result"] for each in content["results"] if each["kind"] == kind.name]
    outer, _, inner = field.rpartition(".")
    result.get(outer, result)[inner] = better
    baseline.write_text(json.dumps(content))
    assert differences("--baseline", baseline) == (1, {field})

    # After an edit it is of an earlier design, and a new baseline says that it is not guarded.
    write(cli, project / "rtl", *SLOWER)
    assert all(name.startswith(f"{core} (earlier ") for name in names()) and names()
    status, fields = differences(2)
    assert status == 1 and "design_hash" in fields
    assert cli("synth", manifest, "--target", "xc6s", "--scope", "link", "--jobs", 1).status == 0
    [name] = names()
    assert name.startswith(f"{core} (earlier ")
    warning = cli("baseline", project / "baseline.json", manifest).err
    assert "earlier design" in warning and kind.title(entry) in warning

    # A damaged row is named, and the rest still opens.
    with closing(sqlite3.connect(Store().path)) as database, database:
        damage = "UPDATE results SET result = json_set(result, '$.core', 7)"
        database.execute(f"{damage} WHERE kind = ? AND run <= 2", [kind.name])
    outcome = cli("report", "--json")
    assert f"({kind.name} of run 2)" in outcome.err and "costs-xc6s" in outcome.json
    assert f"({kind.name} of run 2)" in cli("rerun", 2).err
