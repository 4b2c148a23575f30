"""A file is written whole or not at all, and replaces only its like."""

import hashlib
import os
import resource
import shutil
import signal
from contextlib import contextmanager

import pytest

from boards.building.out_folder import OutFolder
from boards.tools.own_files import whole_file, write_files
from host import Checker, Simulation
from protocol.errors import InputError


@contextmanager
def full_disk(room_bytes):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_full_disk_leaves_every_earlier_file(tmp_path):
    small, large = tmp_path / "small", tmp_path / "large"
    write_files({small: b"one", large: b"two"}, kind="report")
    with pytest.raises(OSError) as caught, full_disk(1000):
        write_files({small: b"new", large: bytes(2000)}, kind="report")

    assert caught.value.filename == str(large)
    assert contents(tmp_path) == {"small": b"one", "large": b"two"}


def test_ctrl_c_leaves_the_earlier_file(tmp_path):
    write_files({tmp_path / "t": b"earlier"}, kind="traces")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "t", "traces") as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt

    assert contents(tmp_path) == {"t": b"earlier"}


def test_a_copy_and_another_kind_are_not_replaced(tmp_path):
    ours, copy = tmp_path / "ours", tmp_path / "copy"
    write_files({ours: b"one"}, kind="baseline")
    shutil.copy(ours, copy)

    with pytest.raises(InputError, match="not as `checker` wrote it"):
        write_files({copy: b"two"}, kind="baseline")
    with pytest.raises(InputError, match="is the baseline of another command"):
        write_files({ours: b"two"}, kind="report")
    write_files({ours: b"three"}, kind="baseline")
    assert contents(tmp_path) == {"ours": b"three", "copy": b"one"}


def test_links_permissions_and_devices_stay_what_they_are(tmp_path):
    real, link, null = tmp_path / "real", tmp_path / "link", tmp_path / "null"
    link.symlink_to(real)
    null.symlink_to(os.devnull)
    write_files({link: b"one", null: b"gone"}, kind="report")
    real.chmod(0o600)
    write_files({link: b"two"}, kind="report")

    assert link.is_symlink() and null.is_char_device()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"two", 0o600)


def test_a_report_does_not_replace_a_baseline(cli, tmp_path):
    cli("latency", "sha256", "--bytes", 64)
    assert cli("baseline", tmp_path / "b.json").status == 0

    assert "is the baseline" in cli("report", "--out", tmp_path / "b.json").err


def test_a_failed_command_leaves_the_earlier_waveform(cli, tmp_path):
    trace = tmp_path / "out" / "run.vcd"
    trace.parent.mkdir()
    assert cli("hash", "sha256", "--text", "abc", "--trace", trace).status == 0
    before = contents(trace.parent)

    assert cli("hash", "sha256", "--text", "a", "--output-bits", 8, "--trace", trace).status == 2
    assert contents(trace.parent) == before
    assert cli("hash", "sha256", "--text", "a", "--expect", "00" * 32, "--trace", trace).status == 1
    assert contents(trace.parent).keys() == before.keys() and contents(trace.parent) != before


def test_a_script_that_fails_leaves_the_earlier_waveform(tmp_path):
    trace = tmp_path / "out" / "run.vcd"
    trace.parent.mkdir()
    trace.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), Checker("sha256", simulation=Simulation(trace)) as core:
        core.hash(b"abc")
        raise KeyboardInterrupt
    assert contents(trace.parent) == {"run.vcd": b"earlier"}

    with Checker("sha256", simulation=Simulation(trace)) as core:
        core.hash(b"abc")
    assert b"$enddefinitions" in contents(trace.parent)["run.vcd"]


def test_an_earlier_junit_pass_is_kept_but_not_as_this_runs(cli, tmp_path):
    report, vectors = tmp_path / "out" / "v.xml", tmp_path / "v.rsp"
    vectors.write_text(f"Len = 8\nMsg = 61\nMD = {hashlib.sha256(b'a').hexdigest()}\n")
    command = "verify", "sha256", vectors, "--junit", report
    assert cli(*command).status == 0
    before = report.read_bytes()

    assert cli(*command, "--trace", tmp_path / "no" / "such.vcd").status == 2
    assert contents(report.parent) == {"v.xml.earlier": before}
    assert cli(*command).status == 0
    assert contents(report.parent) == {"v.xml": before}


def test_a_build_that_cannot_be_written_leaves_the_earlier_one(tmp_path):
    earlier = {"top.bit": b"one", "top.svf": b"two"}
    OutFolder(tmp_path / "out").fill(earlier)
    with pytest.raises(OSError), full_disk(1000):
        OutFolder(tmp_path / "out").fill({"top.bit": bytes(2000)}, outdated=earlier)
    assert contents(tmp_path / "out") == earlier

    OutFolder(tmp_path / "out").fill({"top.bit": b"new"}, outdated=earlier)
    assert contents(tmp_path / "out") == {"top.bit": b"new"}
