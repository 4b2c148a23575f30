"""`checker list` and `checker hash`, and their errors."""

import hashlib
import subprocess
import sys

import pytest

from crypto_fpga.catalog import algorithms

ABC = hashlib.sha256(b"abc").hexdigest()


def test_list(cli):
    entries = {entry["algorithm"]: entry for entry in cli("list", "--json").json}
    assert len(entries) == len(algorithms())
    assert all(entry["architectures"][0] == "basic" for entry in entries.values())
    assert (entries["sha256"]["block_bits"], entries["sha256"]["cycles_per_block"]) == (512, 65)
    assert "x2-PPL4" in cli("list", "SHA-256").out


def test_every_way_to_give_a_message(cli, tmp_path):
    path = tmp_path / "a file é"
    path.write_bytes(b"abc")
    for way in ([path], ["--text", "abc"], ["--hex", "0x61:62 63"], ["--text=abcd", "--bits=24"]):
        result = cli("hash", "SHA-256", *way, "--json").json
        assert (result["core"], result["link"]) == ("sha256:basic", "classic")
        assert (result["message_bits"], result["padded_bits"], result["digest"]) == (24, 512, ABC)
        assert result["cycles"] == {"total": 209, "core": 65, "input": 96, "output": 48}
        assert result["source"] == "simulated"


@pytest.mark.parametrize(
    "arguments, advice",
    [
        (["sha265", "--text", "a"], "Did you mean sha256"),
        (["sha256:bsic", "--text", "a"], "Did you mean basic"),
        (["sha256", "--hex", "abc"], "two digits for each byte"),
        (["sha256", "no-such-file"], "Cannot read no-such-file"),
        (["sha256", "."], "Cannot read ."),
        (["sha256"], "--text or with --hex"),
        (["sha256", "--text", "a", "--bits", "9"], "Cannot take 9 bits"),
        (["blake2s256", "--text", "a", "--bits", "7"], "whole bytes"),
        (["sha256", "--text", "a", "--trace", "no/such/folder.vcd"], "Cannot write the waveform"),
    ],
)
def test_bad_input_gives_one_clear_message(cli, arguments, advice):
    outcome = cli("hash", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert advice in outcome.err and outcome.err.count("\n") == 1


def test_oversized_file_is_refused_at_once(cli, tmp_path):
    path = tmp_path / "sparse"
    with path.open("wb") as stream:
        stream.truncate(17 << 30)
    assert "16 GiB" in cli("hash", "sha256", path).err


def test_waveform_never_replaces_another_kind_of_file(cli, tmp_path):
    path = tmp_path / "thesis.tex"
    path.write_text("years of work")
    assert cli("hash", "sha256", "--text", "a", "--trace", path).status == 2
    assert path.read_text() == "years of work"


def test_full_disk_under_the_waveform(cli):
    outcome = cli("hash", "sha256", "--text", "a", "--trace", "/dev/full")
    assert outcome.status == 2 and "No space left" in outcome.err


def test_missing_verilator(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    outcome = cli("hash", "sha256", "--text", "abc")
    assert outcome.status == 4 and "apt install verilator" in outcome.err


def test_warm_run_reads_a_pipe_and_imports_no_gateware(cli):
    cli("hash", "sha256", "--text", "abc")
    command = [sys.executable, "-X", "importtime", "-m", "host.cli", "hash", "sha256", "-"]
    done = subprocess.run(command, input="abc", capture_output=True, text=True, timeout=120)
    assert ABC in done.stdout
    assert not any(
        f" {name}" in done.stderr for name in ("migen", "litex", "matplotlib", "llvmlite")
    )
