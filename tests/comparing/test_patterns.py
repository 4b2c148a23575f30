"""A star in a core's name."""

import shutil
from pathlib import Path

import pytest

from boards.cores import find_core, find_cores
from host import InputError
from host.results.store import Store
from tests.comparing.made_up_figures import add_figures, figures

EXAMPLES = Path(__file__).parents[2] / "examples"


def names(pattern):
    return [each.name for each in find_cores(pattern)]


def test_built_in_cores(cli):
    listed = cli("list", "shake128", "--json").json[0]["details"]

    assert names("SHAKE128:*") == [f"shake128:{each['name']}" for each in listed]
    assert names("shake*") == ["shake128:basic", "shake256:basic"]
    assert names("shake*:x3") == ["shake128:x3", "shake256:x3"]
    assert len(names("*:fips202")) == 6
    assert find_core("sha3-2*6:fast*").name == "sha3-256:fastest"
    assert find_cores("kmac*@key=00ff")[1].reference == "kmac256:basic@key=00ff"


@pytest.mark.parametrize("pattern", ["nothing*", "sha256:y*", "sha[23]*", "no/*/core.toml"])
def test_no_match_is_an_error(pattern):
    with pytest.raises(InputError, match="No core matches"):
        find_cores(pattern)


def test_a_command_of_one_core_says_so(cli):
    assert "stands for 2 cores" in cli("hash", "shake*", "--text", "a").err


def test_users_cores(tmp_path):
    for folder in ("one", "a*b"):
        shutil.copytree(EXAMPLES / "axis-keccak", tmp_path / folder)
    (tmp_path / "notes").mkdir()

    assert len(names(f"{tmp_path}/*")) == len(names(f"{tmp_path}/*/core.toml")) == 6
    assert len(names(f"{tmp_path}/a*b")) == len(names(f"{tmp_path}/one:*")) == 3
    assert len(names(f"{tmp_path}/one:shake*")) == 2


def test_stored_results(cli):
    cores = "sha256:basic", "sha256:mine", "sha512:mine"
    add_figures(Store().start_run("made up"), *(figures(each, 1, 1) for each in cores))

    def reported(pattern):
        return {each["core"] for each in cli("report", pattern, "--json").json["comparison"]}

    assert reported("*:mine") == {"sha256:mine", "sha512:mine"}
    assert reported("sha2*") == {"sha256", "sha256:mine"}
