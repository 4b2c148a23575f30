"""Exported Verilog goes into other people's designs."""

import re
import shlex
import subprocess
from itertools import cycle, product

import pytest

from host.measurement import Scope
from tests.matrix import cases, generated_cores, written_cores

QUICK = ("sha256:basic", "sha256:best", "shake128:x1-PPL2", "blake256:low-area", "groestl256:bram")
SCOPES = list(Scope)
WRITTEN = [core for core, _ in written_cores([None])]
EVERY = [*zip(WRITTEN, cycle(SCOPES)), *generated_cores(SCOPES, turn=2)]


def exported(cli, folder, *arguments):
    outcome = cli("export", *arguments, "--out", folder, "--json")
    assert outcome.status == 0, outcome.err
    return (folder / f"{outcome.json['top']}.v").read_text()


@pytest.mark.parametrize("core, scope", cases(list(product(QUICK, SCOPES)), EVERY))
def test_the_linter_has_nothing_to_say(cli, tmp_path, core, scope):
    exported(cli, tmp_path, core, "--scope", scope)

    done = subprocess.run(
        ["verilator", "--lint-only", *tmp_path.glob("*.v")], capture_output=True, text=True
    )

    assert (done.returncode, done.stderr) == (0, "")


def test_the_header_names_the_design_and_the_command_that_repeats_it(cli, tmp_path):
    text = exported(cli, tmp_path / "first", "SHA-256", "--scope", "link", "--link", "stream")
    header = text.partition("\n\n")[0]
    measured = cli("hash", "sha256", "--text", "abc", "--link", "stream", "--json").json

    for fact in ("sha256:basic", measured["design_hash"], "idata[15:0]", "65 cycles for a block"):
        assert fact in header
    command = shlex.split(re.search(r"checker export (.*)", header)[1])
    assert exported(cli, tmp_path / "second", *command) == text


@pytest.mark.parametrize(
    ("core", "nets"),
    [
        ("sha256", ["ch", "maj", "big_sigma", "small_sigma", "round_t1", "round_t2"]),
        ("sha3-256", ["theta_effect", "rho", "chi", "round_constant"]),
    ],
)
def test_nets_have_the_specifications_names(cli, tmp_path, core, nets):
    names = re.findall(r"(?m)^(?:wire|reg) (?:\[\S+\] )?(\w+)", exported(cli, tmp_path, core))

    assert set(nets) <= set(names)
    assert not [name for name in names if re.fullmatch(r"(net|xor|and|or|mux|add|cat)_?\d*", name)]


def test_an_edited_file_is_replaced_only_by_force(cli, tmp_path):
    first = exported(cli, tmp_path, "sha256")
    assert exported(cli, tmp_path, "sha224") != first
    (tmp_path / "hash_fifo.v").write_text("// mine")

    assert cli("export", "sha256", "--out", tmp_path).status == 2
    assert (tmp_path / "hash_fifo.v").read_text() == "// mine"
    assert exported(cli, tmp_path, "sha256", "--force") == first


@pytest.mark.parametrize(
    "options, is_kept",
    [
        ((), True),
        (("--target", "xc7"), False),
        (("--target", "vivado"), False),
        (("--target", "quartus", "--device", "EP4CE115F29C7"), True),
    ],
)
def test_only_four_input_families_keep_the_boundaries_for_them(cli, tmp_path, options, is_kept):
    text = exported(cli, tmp_path, "jh256:best", *options)

    assert ("(* keep_hierarchy *)\nmodule lut4_boundary" in text) == is_kept
    assert "(* keep_hierarchy *)\nmodule lut_boundary" in text
