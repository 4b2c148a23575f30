"""The Hash, Signals, Verify and Board tabs."""

import hashlib
import multiprocessing
import shlex
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard
from boards.simulation.serve import serving
from host import Link, Simulation
from tests.studies.own_core import WRONG, write_core

ABC = hashlib.sha256(b"abc").hexdigest()


@pytest.fixture
def plugged_in():
    """The port of a board that runs Luffa, and a function that pulls its cable."""
    with ExitStack() as cable:
        board = SimulatedBoard.with_core(find_core("luffa256"), Link.CLASSIC, Simulation())
        yield cable.enter_context(serving(board)), cable.close


def count(label):
    return int(label.text().split()[0])


def test_hashing_shows_blocks_digests_and_cycles(user, window):
    view = window.hash
    assert user.run(view.run_button) == ""

    assert view.blocks.toPlainText().startswith("Block 1  6162 6380 0000")
    assert view.digest.text() == view.expected.text() == ABC
    assert view.cycles.text() == "209 in all: 96 input, 65 core, 48 output"
    assert [(name, n) for name, _, n in view.bar.parts] == [
        ("Input", 96),
        ("Core", 65),
        ("Output", 48),
    ]
    assert "sha256:basic, classic link" in window.connection.text()


def test_hex_and_the_link_go_into_the_run_and_its_command(user, window, cli):
    view = window.hash
    window.picker.link.setCurrentText("stream")
    view.form.setCurrentText("Hex")
    user.type(view.content, "61 62 63 64")
    user.type(view.bits, "24")
    user.run(view.run_button)
    repeated = cli(*shlex.split(user.copied_command())[1:], "--json").json

    assert view.digest.text() == repeated["digest"] == ABC
    assert repeated["link"] == "stream"
    assert view.cycles.text().startswith(f"{repeated['cycles']['total']} in all")


def test_a_long_file_shows_its_first_and_last_blocks(user, window, tmp_path):
    view, data = window.hash, bytes(range(256)) * 400
    (tmp_path / "a file").write_bytes(data)
    user.run(view.browse_button, tmp_path / "a file")
    user.run(view.run_button)

    assert view.digest.text() == hashlib.sha256(data).hexdigest()
    assert "…" in view.blocks.toPlainText() and "Block 1601  8000" in view.blocks.toPlainText()
    assert "first 50000 cycles" in window.signals.heading.text()


def test_bad_input_gives_a_message(user, window, tmp_path):
    view = window.hash
    user.run(view.run_button)
    for form, content, complaint in [
        ("Hex", "<b>", "'<b>' is not hex"),
        ("File", "no", "Cannot read"),
    ]:
        view.form.setCurrentText(form)
        user.type(view.content, content)
        assert complaint in user.run(view.run_button)
    (tmp_path / "core.toml").write_text("top = ")

    assert "core.toml" in user.run(window.picker.open_button, tmp_path / "core.toml")
    assert window.picker.choice.core == "sha256"


def test_an_architecture_can_be_picked(user, window):
    window.picker.algorithm.setCurrentText("keccak256")
    window.picker.architecture.setCurrentText("best")

    assert user.copied_command() == "checker hash keccak256:best --text abc"


def test_the_signals_can_be_zoomed_and_saved(user, window, tmp_path):
    user.run(window.hash.run_button)
    view = user.open(window.signals)
    user.wait_until(lambda: view.diagram.visible_cycles == pytest.approx(view.diagram.cycles))
    whole = view.diagram.grab().toImage()
    user.click(view.zoom_in_button)

    assert 209 < view.diagram.cycles < 250
    assert view.diagram.visible_cycles == pytest.approx(view.diagram.cycles / 2)
    assert view.diagram.grab().toImage() != whole
    assert "Saved" in user.run(view.save_button, tmp_path / "abc")
    assert " ack " in (tmp_path / "abc.vcd").read_text()


def test_vector_files_are_counted_and_a_failure_is_diagnosed(user, window, tmp_path):
    view = user.open(window.verify)
    assert user.run(view.run_button) == "Every digest is right."
    assert count(view.passed) > 10
    backwards = bytes.fromhex(ABC)[::-1].hex()
    vectors = "".join(f"Len = 24\nMsg = 616263\nMD = {each}\n\n" for each in (ABC, backwards))
    (tmp_path / "two.rsp").write_text(vectors)
    user.run(view.files_button, tmp_path / "two.rsp")
    user.run(view.run_button)

    assert (count(view.passed), count(view.failed), view.failures.count()) == (1, 1, 1)
    assert "bytes in reverse order" in view.diagnosis.toPlainText()
    assert user.copied_command() == shlex.join(
        ["checker", "verify", "sha256", f"{tmp_path}/two.rsp"]
    )


def test_a_users_wrong_core_leads_from_its_failure_to_its_signals(user, window, cli, tmp_path):
    manifest = write_core(cli, tmp_path / "own", *WRONG)
    user.run(window.picker.open_button, manifest)
    view = user.open(window.verify)
    user.run(view.run_button)
    view.failures.setCurrentRow(3)
    assert "16-bit word reversed" in view.diagnosis.toPlainText()
    user.click(view.signals_button)
    user.wait_until(lambda: not window.hash.job.running)

    assert window.current is window.signals and window.signals.diagram.cycles > 50
    assert window.hash.digest.text() != window.hash.expected.text()
    assert window.hash.cycles.text() == "-"
    assert cli("soak", manifest, "--count", 3, "--json").json["failed"] == 3


def test_random_messages_count_up_until_cancelled(user, window, cli):
    view = user.open(window.verify)
    user.click(view.random)
    user.click(view.run_button)
    user.wait_until(lambda: count(view.passed) > 0)
    seen = count(view.passed)
    user.wait_until(lambda: count(view.passed) > seen)

    assert view.progress.isVisible() and not view.run_button.isEnabled()
    assert user.run(view.cancel_button) == "Cancelled."
    assert count(view.passed) > seen and count(view.failed) == 0
    assert user.copied_command() == "checker soak sha256 --count 0"
    assert cli("soak", "sha256", "--count", 20, "--json").json["passed"] == 20


def test_closing_in_mid_run_leaves_no_worker(user, window):
    view = user.open(window.verify)
    user.click(view.random)
    user.click(view.run_button)
    user.wait_until(lambda: count(view.passed) > 0)
    [worker] = multiprocessing.active_children()
    window.close()

    assert worker.exitcode == 0


def test_a_worker_that_dies_gives_a_message(user, window):
    view = user.open(window.verify)
    user.click(view.random)
    user.click(view.run_button)
    [worker] = multiprocessing.active_children()
    worker.kill()

    assert "died" in user.finish()
    assert view.run_button.isEnabled()


def test_the_self_test_lists_its_checks(user, window):
    view = user.open(window.board)
    assert user.run(view.find_button) == ""
    assert user.run(view.test_button) == "The self-test passed."
    checks = [
        view.findings.topLevelItem(n).text(0) for n in range(view.findings.topLevelItemCount())
    ]

    assert {"Verilator", "USB link", "Link wires", "Crypto FPGA"} <= set(checks)
    assert user.copied_command() == "checker doctor"


def test_a_discovered_board_shows_its_core_and_can_be_unplugged(user, window, plugged_in):
    port, unplug = plugged_in
    board = user.open(window.board)
    board.receive([SimpleNamespace(port=port, description="A board", remark=None)])
    board.boards.itemClicked.emit(board.boards.topLevelItem(1), 0)
    user.run(board.connect_button)
    assert "luffa256:basic, classic link" in window.connection.text()
    assert user.copied_command() == f"checker doctor --port {port}"

    view = user.open(window.verify)
    user.click(view.random)
    user.click(view.run_button)
    user.wait_until(lambda: count(view.passed) > 0)
    assert "busy in the Verify tab" in user.run(user.open(window.hash).run_button)
    user.open(view)
    unplug()

    assert user.finish() and view.message.good is False
    assert count(view.passed) > 0
    assert "does not answer" in window.connection.text()
