"""A report knows of an edit before the core is measured again, and no secret key is kept."""

import pytest

from host.results.store import Store
from tests.studies.own_core import write_core

SECRET = "5ec2e7" * 6


def names(cli, *cores):
    rows = cli("report", *cores, "--json", "--only", "measurements").json["measurements"]
    return [row["core"] for row in rows]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_only_another_design_makes_results_earlier(cli, tmp_path):
    manifest = write_core(cli, tmp_path / "rtl")
    header = tmp_path / "rtl/deep/more.vh"
    header.parent.mkdir()
    header.write_text("wire unused = 0;\n")
    edit(tmp_path / "rtl/my_core.v", "endmodule", '`include "deep/more.vh"\nendmodule')
    assert cli("latency", manifest, "--bits", 64).status == 0
    present = names(cli)

    manifest.write_text(manifest.read_text() + "# A remark.\n")
    assert names(cli) == present == ["ascon-hash256:my_core"]
    for other in ("wire unused = 1;\n", "not Verilog\n"):
        header.write_text(other)
        assert "(earlier " in names(cli)[0]
        assert "earlier design" in cli("baseline", tmp_path / "b.json").err
    header.write_text("wire unused = 0;\n")
    assert names(cli) == present
    header.write_text("wire unused = 1;\n")
    assert "Not checked" not in cli("report", "--only", "runs").out
    (tmp_path / "rtl").rename(tmp_path / "moved")
    assert names(cli) == present
    assert "Not checked for later edits" in cli("report", "--only", "runs").out


def test_another_key_in_a_manifest_is_an_edit(cli, tmp_path):
    cli("export", "kmac128", "--scope", "axis", "--out", tmp_path)
    manifest = tmp_path / "core.toml"
    manifest.write_text(
        'algorithm = "kmac128"\ninterface = "axis"\ntop = "hash_axis"\nsources = ["*.v"]\n'
        f'key = "{SECRET}"\n'
    )
    assert cli("latency", manifest, "--link", "ports", "--bytes", "8,16").status == 0
    assert SECRET.encode() not in Store().path.read_bytes()
    [present] = set(names(cli))

    edit(manifest, SECRET, "ab" * 200)
    assert all("(earlier " in name for name in names(cli))
    assert cli("latency", manifest, "--link", "ports", "--bytes", 8).status == 0
    assert names(cli) == [present]


@pytest.mark.parametrize(
    "command",
    [
        f"latency kmac128 --bytes 8 --key 0x{SECRET.upper()}",
        f"throughput kmac128@customisation=61,key={SECRET} --packets 40",
        f"leakage kmac128 --key {SECRET} --traces 200 --jobs 1",
    ],
    ids=lambda command: command.split()[0],
)
def test_a_key_is_kept_nowhere_and_its_results_repeat(cli, tmp_path, command):
    baseline = tmp_path / "b.json"
    assert cli(*command.split()).status == cli("baseline", baseline).status == 0

    for kept in (Store().path.read_bytes(), baseline.read_bytes()):
        assert SECRET.encode() not in kept.lower()
    for options in ([], ["--baseline", baseline]):
        outcome = cli("rerun", *options, "--jobs", 1, "--json")
        assert (outcome.status, outcome.json["differences"]) == (0, []) and outcome.json["same"]
