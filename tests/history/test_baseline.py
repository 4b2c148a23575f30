import json
import os
import shutil

import pytest

from host.results.store import Store
from tests.report.made_up import add_synthesis, findings
from tests.studies.own_core import SLOWER, WRONG, write_core


@pytest.fixture
def project(cli, tmp_path, monkeypatch):
    """Measures a core, saves its baseline, and gives a copy of both with the original gone."""

    def make(*commands, edits=()):
        manifest = write_core(cli, tmp_path / "first" / "rtl", *edits)
        for name, *options in commands:
            assert cli(name, manifest, *options).status == 0
        assert cli("baseline", tmp_path / "first/ci/baseline.json").status == 0
        Store().path.unlink()
        monkeypatch.chdir("/")
        return shutil.move(tmp_path / "first", tmp_path / "clone") / "ci/baseline.json"

    return make


LATENCY = ("latency", "--bits", 64)


def test_a_baseline_passes_anywhere_until_cycles_get_worse(cli, project, tmp_path):
    (tmp_path / "mix.csv").write_text("40,1\n")
    baseline = project(LATENCY, ("throughput", "--mix", tmp_path / "mix.csv"))

    assert str(tmp_path) not in baseline.read_text()
    assert cli("rerun", "--baseline", baseline, "--json").json["same"] == 3
    write_core(cli, tmp_path / "clone/rtl", *SLOWER)
    outcome = cli("rerun", "--baseline", baseline)
    assert (outcome.status, "cycles.total" in outcome.out) == (1, True)
    write_core(cli, tmp_path / "clone/rtl", *WRONG)
    assert cli("rerun", "--baseline", baseline).status == 1


def test_fewer_cycles_are_listed_and_pass(cli, project, tmp_path):
    baseline = project(LATENCY, edits=SLOWER)
    write_core(cli, tmp_path / "clone/rtl")
    outcome = cli("rerun", "--baseline", baseline, "--json")

    assert outcome.status == 0
    assert "cycles.total" in {each["field"] for each in outcome.json["differences"]}


def test_more_area_fails_beyond_the_tolerance(cli, project):
    baseline = project(("synth", "--target", "xc7", "--scope", "link"))
    assert cli("rerun", "--baseline", baseline).status == 0
    content = json.loads(baseline.read_text())
    content["results"][0]["result"]["luts"] -= 5
    baseline.write_text(json.dumps(content))

    assert cli("rerun", "--baseline", baseline).status == 1
    assert cli("rerun", "--baseline", baseline, "--tolerance", 2).status == 0


def test_only_a_baseline_is_replaced_or_read(cli, tmp_path):
    cli("latency", "sha256", "--bits", 8)
    path = tmp_path / "package.json"
    path.write_text('{"results": [1]}')

    assert "not a baseline" in cli("rerun", "--baseline", path).err
    assert (cli("baseline", path).status, path.read_text()) == (2, '{"results": [1]}')
    assert cli("baseline", path, "--force").status == 0
    path.write_text(path.read_text().replace('"total": 209', '"total": "209"'))
    assert "package.json, result 2" in cli("rerun", "--baseline", path).err
    assert cli("baseline", path).status == 0


def test_each_of_two_equal_folders_is_guarded(cli, tmp_path):
    manifests = [write_core(cli, tmp_path / name) for name in ("one", "two")]
    cli("latency", *manifests, "--bits", 64)
    assert cli("baseline", tmp_path / "both.json", *manifests, "--json").json["results"] == 4

    for slowed in manifests:
        write_core(cli, slowed.parent, *SLOWER)
        outcome = cli("rerun", "--baseline", tmp_path / "both.json", "--json")
        assert {each["reference"] for each in outcome.json["differences"]} == {str(slowed)}
        assert outcome.status == 1
        write_core(cli, slowed.parent)


def test_a_named_core_with_nothing_to_guard_is_an_error(cli, tmp_path):
    run = Store().start_run("made up")
    findings("a:classic").save(run)
    findings("a:stream", link="stream").save(run)
    outcome = cli("baseline", tmp_path / "b.json", "a:classic", "a:stream", "--link", "stream")

    assert (outcome.status, "no result of a:classic" in outcome.err) == (2, True)
    assert not (tmp_path / "b.json").exists()


def test_what_only_the_replaced_file_guarded_is_named(cli, tmp_path):
    add_synthesis(Store().start_run("made up"), "a:b")
    cli("baseline", tmp_path / "b.json")
    Store().path.unlink()
    findings("a:b").save(Store().start_run("made up"))
    [warning] = cli("baseline", tmp_path / "b.json", "--json").json["left_out"]

    assert "a:b are not guarded" in warning and "synthesis, ecp5" in warning


def test_an_edit_of_one_copy_is_not_hidden_by_the_other(cli, tmp_path):
    run = Store().start_run("made up")
    for folder in ("one", "two"):
        add_synthesis(run, "a:b", f"/{folder}/core.toml", design="before")
    findings("a:b", design="after", path="/two/core.toml").save(run)

    assert "/two/core.toml are not guarded" in cli("baseline", tmp_path / "b.json").err


def test_a_baseline_has_a_size_limit_both_ways(cli, tmp_path, monkeypatch):
    findings("a:b").save(Store().start_run("made up"))
    cli("baseline", tmp_path / "b.json")
    os.mkfifo(tmp_path / "endless.json")
    assert "at most 128 MiB" in cli("rerun", "--baseline", tmp_path / "endless.json").err
    monkeypatch.setattr("host.history.baseline.MAX_FILE_BYTES", 1000)

    assert "at most" in cli("rerun", "--baseline", tmp_path / "b.json").err
    assert "at most" in cli("baseline", tmp_path / "other.json").err


def test_a_file_of_traces_is_found_beside_its_baseline(cli, tmp_path):
    (tmp_path / "first").mkdir()
    traces = tmp_path / "first/traces.npz"
    cli("leakage", "sha256", "--traces", 200, "--jobs", 1, "--save", traces, "--no-store")
    cli("leakage", "--from", traces)
    cli("baseline", tmp_path / "first/b.json", traces)
    moved = shutil.move(tmp_path / "first", tmp_path / "clone")

    assert cli("rerun", "--baseline", moved / "b.json", "--json").json["same"] == 1
