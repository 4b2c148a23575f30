"""Paths and text as users write them."""

from pathlib import Path

import pytest


def test_a_source_may_have_an_absolute_path(cli, timed):
    relative = cli("hash", timed.manifest, "--hex", "0001", "--json").json
    timed.edit("core.toml", '"timed.v"', f'"{timed.folder / "timed.v"}"')

    assert cli("hash", timed.manifest, "--hex", "0001", "--json").json == relative


def test_a_parameter_may_have_accents(cli, toy):
    core = toy("axis", "stream", '[parameters]\nBUG = "éteint \\\\ ü"')
    source = Path(core).with_name("stream.v")
    text = source.read_text().replace('BUG != "silent"', 'BUG == "\\303\\251teint \\\\ \\303\\274"')
    source.write_text(text)

    assert cli("hash", core, "--text", "abc", "--link", "ports").status == 0


@pytest.mark.parametrize(("name", "status"), [("sum-v1.0", 0), ("missing.v", 2)])
def test_a_dot_makes_no_source_of_a_new_folder(cli, timed, tmp_path, name, status):
    sources = "--from", timed.folder / "timed.v", "--algorithm", timed.folder / "checksum.py"

    assert cli("new-core", tmp_path / name, *sources).status == status
    assert (tmp_path / name / "core.toml").exists() == (status == 0)
