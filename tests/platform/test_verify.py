"""`checker verify`, and the files that it reads."""

import hashlib
import os
import shlex
from xml.etree import ElementTree

import pytest

from crypto_fpga.catalog import find_algorithm


def entry(data, hasher=hashlib.sha256):
    return f"Len = {8 * len(data)}\nMsg = {data.hex() or '00'}\nMD = {hasher(data).hexdigest()}\n\n"


CLEAN = "# Three vectors\n[L = 32]\n\n" + entry(b"") + entry(b"abc") + entry(bytes(range(70)))


@pytest.fixture
def run(cli, tmp_path):
    def run(text, *options, core="sha256"):
        path = tmp_path / "my vectors é.rsp"
        path.write_bytes(text.encode())
        return cli("verify", core, path, *options)

    return run


def counts(outcome):
    return tuple(outcome.json[key] for key in ("passed", "failed", "skipped"))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.upper(),
        lambda text: text.lower().replace(" = ", "="),
        lambda text: "Vectors for my core\n" + text.replace("\n\n", "\n").rstrip(),
        lambda text: text.replace("\n", " \t\n\n"),
        lambda text: text.replace("Msg = 616263", "Msg = 616263ff"),
    ],
)
def test_file_as_people_save_it(run, change):
    assert counts(run(change(CLEAN), "--json")) == (3, 0, 0)


@pytest.mark.parametrize(
    "old, new, line",
    [
        ("Msg = 616263", "Msg = 6162", 9),
        ("Msg = 616263", "Msg = 61626g", 9),
        ("Len = 24", "Len = -24", 8),
        ("Len = 24\n", "", 8),
        ("Msg = 616263\n", "", 8),
        ("MD = ba78", "MD = ", 10),
        ("MD = ba78", "Digest = ba78", 10),
        (f"MD = {hashlib.sha256(b'abc').hexdigest()}", "", 8),
    ],
)
def test_malformed_file_names_its_line(run, old, new, line):
    outcome = run(CLEAN.replace(old, new))
    assert outcome.status == 2 and f"line {line}:" in outcome.err


@pytest.mark.parametrize("text", ["", "# nothing\n", entry(b"a", hashlib.sha512)])
def test_running_no_vector_is_an_error(run, text):
    outcome = run(text)
    assert outcome.status == 2 and "No vector" in outcome.err


def test_section_for_another_digest_size_is_skipped(run):
    text = CLEAN + "[L = 64]\n" + entry(b"a", hashlib.sha512)
    assert counts(run(text, "--json")) == (3, 0, 1)


def test_lightweight_and_repeated_formats(run):
    text = f"Count = 1\nMsg = \nMD = {hashlib.sha256(b'').hexdigest()}\n"
    text += f"Repeat = 3000\nText = a=b#c\nMD = {hashlib.sha256(b'a=b#c' * 3000).hexdigest()}\n"
    assert counts(run(text, "--json")) == (2, 0, 0)


@pytest.mark.parametrize("style", ["sha2", "sha3", "competition"])
def test_monte_carlo(run, style):
    hasher = hashlib.sha3_256 if style == "sha3" else hashlib.sha256
    seed = bytes(range(128 if style == "competition" else 32))
    text = {"sha2": "[L = 32]\n", "sha3": "[L = 256]\n"}.get(style, "") + f"Seed = {seed.hex()}\n"
    for number in range(2):
        history = [seed] * 3
        for _ in range(1000):
            digest = hasher(b"".join(history[-3:]) if style == "sha2" else seed).digest()
            history.append(digest)
            seed = (digest + seed)[: len(seed)]
        text += f"{'j' if style == 'competition' else 'COUNT'} = {number}\nMD = {digest.hex()}\n"
    core = "sha3-256" if style == "sha3" else "sha256"
    assert counts(run(text, "--json", core=core)) == (2, 0, 0)


def test_mismatch_shows_the_shortest_failure_and_a_command_that_works(
    run, cli, tmp_path, monkeypatch
):
    wrong = CLEAN.replace("Msg = 616263", "Msg = 616264").replace("Msg = 0001", "Msg = 0101")
    outcome = run(wrong)
    assert outcome.status == 1 and "24 bits" in outcome.out and "line 8" in outcome.out
    assert hashlib.sha256(b"abd").hexdigest() in outcome.out
    assert hashlib.sha256(b"abc").hexdigest() in outcome.out

    monkeypatch.chdir(tmp_path)
    assert cli(*shlex.split(outcome.out.splitlines()[-1])[1:]).status == 1
    assert " ack " in (tmp_path / "mismatch.vcd").read_text()


def test_sibling_version_is_named(cli):
    outcome = cli("verify", "sha3-256", find_algorithm("keccak256").vector_files[0])
    assert outcome.status == 1 and "expected digest is that of keccak256 " in outcome.out


def test_reversed_order_is_named(run):
    outcome = run(f"Len = 0\nMsg = 00\nMD = {hashlib.sha256(b'').digest()[::-1].hex()}\n")
    assert outcome.status == 1 and "bytes in reverse order" in outcome.out


@pytest.mark.parametrize(
    "core, sibling, hasher",
    [
        ("shake128", "sha3-256", hashlib.sha3_256),
        ("shake128", "sha3-224", hashlib.sha3_224),
        ("sha256", "sha512-256", lambda data: hashlib.new("sha512_256", data)),
    ],
)
def test_sibling_of_another_length_or_mode_is_named(run, core, sibling, hasher):
    outcome = run(entry(b"abc", hasher), "--link", "ports", core=core)
    assert outcome.status == 1 and f"expected digest is that of {sibling} " in outcome.out


def test_repeat_command_keeps_the_output_length(run, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mismatch.vcd").write_text("mine")
    wrong = hashlib.shake_128(b"a").hexdigest(300) + "00"
    outcome = run(f"Msg = 61\nOutputlen = 2408\nOutput = {wrong}\n", "--json", core="shake128")

    again = cli(*shlex.split(outcome.json["shortest_failure"]["command"])[1:])

    assert again.status == 1 and "From byte 300 on" in again.err
    assert (tmp_path / "mismatch.vcd").read_text() == "mine"


def test_junit_has_a_test_for_each_vector(cli, tmp_path):
    path, report = tmp_path / os.fsdecode(b"<odd> & \x01\xff.rsp"), tmp_path / "ci" / "report.xml"
    path.write_text(
        CLEAN.replace("= 616263", "= 616264") + "[L = 64]\n" + entry(b"", hashlib.sha512)
    )

    assert cli("verify", "sha256", path, "--junit", report).status == 1

    [suite] = ElementTree.parse(report).getroot()
    assert [suite.get(each) for each in ("tests", "failures", "skipped")] == ["4", "1", "1"]
    [failed] = suite.findall("testcase[failure]")
    assert "<odd> &" in failed.get("name") and "checker hash" in failed.find("failure").text


def test_junit_of_a_run_that_stopped_is_an_error(run, tmp_path):
    report = tmp_path / "report.xml"
    assert run(CLEAN, "--junit", report).status == 0
    assert run("Len = x", "--junit", report).status == 2
    assert ElementTree.parse(report).getroot().get("errors") == "1"


@pytest.mark.parametrize("option, name", [("--junit", "pom.xml"), ("--trace", "golden.vcd")])
def test_outputs_replace_only_what_they_wrote(run, tmp_path, option, name):
    path = tmp_path / name
    path.write_text("mine")
    assert run(CLEAN, option, path).status == 2 and path.read_text() == "mine"
    assert run(CLEAN, option, path, "--force").status == 0
    assert run(entry(b"a"), option, path).status == 0
    assert "is an input" in run(CLEAN, option, tmp_path / "my vectors é.rsp", "--force").err


def test_endless_soak_ends_if_the_core_takes_no_message(cli, monkeypatch):
    monkeypatch.setattr("host.verify.soak._MOST_REFUSED", 20)
    monkeypatch.setattr("crypto_fpga.catalog.CoreSpec.refusal", lambda spec, message: "too odd")
    outcome = cli("soak", "sha256", "--count", 0)
    assert outcome.status == 2 and "No message can run" in outcome.err


def test_endless_soak_that_is_stopped_at_once_is_no_pass(cli, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("host.cli.soak.run_random", interrupted)
    outcome = cli("soak", "sha256", "--count", 0)
    assert outcome.status != 0 and "passed" not in outcome.out
