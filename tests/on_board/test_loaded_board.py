"""`--port` alone, on a board that is loaded already; and the report of `checker doctor`."""

import getpass
import json
import socket

import pytest

from boards.simulation.board import SimulatedBoard
from boards.simulation.serve import serving
from boards.tools.run import ToolMissingError
from host.driver.runners import BoardRunner
from protocol.ftdi import FT2232H
from tests.boards.whole_board import plugged_in
from tests.on_board.desk import after_bytes, lost_after
from tests.studies.own_core import write_core
from tests.usb.rig import simulated_board
from tests.usb.usb_device import UsbChip


@pytest.fixture
def port():
    with serving(simulated_board()) as path:
        yield path


def test_counts_that_differ_are_named_in_the_result_and_the_report(cli, port, monkeypatch):
    run = BoardRunner.run

    def miscounting(runner, *arguments):
        for message, digest, cycles in run(runner, *arguments):
            is_off = message.bits == 4008 and not isinstance(runner.transport, SimulatedBoard)
            yield message, digest, cycles._replace(total=cycles.total + is_off)

    monkeypatch.setattr(BoardRunner, "run", miscounting)
    outcome = cli("latency", "sha256", "--bits", "8,4008", "--port", port, "--json")
    [_, row] = outcome.json
    assert outcome.status == 3 and "DIFFER" in outcome.err

    check, total = row["board_check"], row["cycles"]["total"]
    assert (check["equals_simulator"], check["differing"]) == (False, 1)
    assert (
        check["remark"] == f"For 4008 bits: total {total} on the board and {total - 1} simulated."
    )
    assert check["remark"] in cli("report", "--only", "board-checks").out


def test_a_digest_that_only_the_board_gets_wrong_blames_the_bitstream(cli, monkeypatch):
    run = BoardRunner.run

    def miscomputing(runner, *arguments, **options):
        for message, digest, cycles in run(runner, *arguments, **options):
            yield message, digest[::-1] if runner.setup.source == "board" else digest, cycles

    with plugged_in("tang-nano-20k") as port:
        abc = "hash", "sha256", "--text", "abc", "--port", port
        wrongly_expected = cli(*abc, "--expect", "00" * 32)
        monkeypatch.setattr(BoardRunner, "run", miscomputing)
        outcomes = [cli(*abc), cli("verify", "sha256", "--port", port)]

    assert wrongly_expected.status == 1 and "suspect" not in wrongly_expected.err
    for each in outcomes:
        assert each.status == 1 and "another --build-seed" in each.out + each.err


def test_usb_retries_are_reported(cli):
    board = after_bytes(simulated_board(), 3000, lambda data: bytes(each ^ 1 for each in data))
    with serving(board) as port:
        check = cli("verify", "sha256", "--port", port, "--json").json["board_check"]
    assert check["usb_retries"] > 0 and check["equals_simulator"]


def test_without_a_simulator_nothing_is_said_to_be_equal(cli, port, monkeypatch):
    def missing(*arguments):
        raise ToolMissingError("No compiler.")

    monkeypatch.setattr("host.checker.simulated", missing)
    outcome = cli("verify", "sha256", "--port", port)
    assert outcome.status == 0
    assert "were not compared" in outcome.out and "No compiler." in outcome.out


def test_a_lost_board_leaves_what_it_had_answered(cli):
    with lost_after(simulated_board(), 120_000) as port:
        outcome = cli("latency", "sha256", "--bits", "4000-7992", "--port", port)

    kept = len(cli("report", "--json").json["measurements"])
    assert outcome.status == 3 and 0 < kept < 500
    assert f"{kept} lengths of sha256:basic" in outcome.err


def test_hardware_report_has_the_findings_and_nothing_private(cli, bus, tmp_path, stand_in):
    stand_in("vivado")
    bus.chips.append(UsbChip(simulated_board(), FT2232H, "FTSECRET1"))
    file = tmp_path / "report.json"
    assert cli("doctor", "--port", "usb:FTSECRET1/1", "--report", file).status == 0
    checks = {each["check"]: each for each in json.loads(file.read_text())["checks"]}
    assert checks["Vivado"]["detail"] == "found"
    assert "sha256:basic" in checks["Crypto FPGA"]["detail"]
    assert checks["Digests"]["verdict"] == checks["Counts"]["verdict"] == "ok"

    texts = [file.read_text()]
    for port in ("usb:ftsecret2/1", tmp_path / "my secret folder/tty"):
        assert cli("doctor", "--port", port, "--report", file).status == 3
        texts.append(file.read_text())
        assert json.loads(texts[-1])["checks"][-1]["verdict"] == "failed"
    for private in ("secret", "/", getpass.getuser(), socket.gethostname()):
        assert not any(private.lower() in text.lower() for text in texts), private


def test_hardware_report_names_no_core_of_the_users(cli, tmp_path):
    manifest = write_core(cli, tmp_path / "own")
    with serving(simulated_board(core=str(manifest))) as port:
        outcome = cli("doctor", "--port", port, "--report", tmp_path / "report.json", "--json")
    [shown] = [each for each in outcome.json if each["check"] == "Crypto FPGA"]
    core, design, _ = shown["detail"].split(", ")
    text = (tmp_path / "report.json").read_text()
    assert core not in text and design not in text and "Crypto FPGA" in text
    assert '"<c5' in text and core.encode().hex() not in text and b"SCK".hex() + "01" not in text


def test_hardware_report_replaces_no_file_of_the_users(cli, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert cli("doctor", "--report", tmp_path / "notes").status == 2
    assert (tmp_path / "notes").read_text() == "mine"
