"""The same promises in-process, through pyserial, and through pyusb and pyftdi, for both PHYs."""

import hashlib
import random
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from boards.simulation.serve import Server, serving
from host import BoardError, Checker
from host.transports import open_transport
from protocol.ftdi import FT2232D, FT2232H, UART
from tests.usb.rig import simulated_board
from tests.usb.usb_device import UsbChip

MESSAGES = [random.Random(size).randbytes(size) for size in (0, 3, 55, 56, 64, 119, 1025, 3000)]
ABC = hashlib.sha256(b"abc").digest()


class Kept:
    """A board that outlives its users, as one on a port does."""

    def __init__(self, board):
        self.read, self.write = board.read, board.write

    def close(self):
        pass


@pytest.fixture(params=[FT2232H, UART], ids=["fifo", "uart"])
def chip(request):
    return request.param


@pytest.fixture(params=["in-process", "pyserial", "pyftdi"])
def port(request, chip, bus):
    board = simulated_board(chip)
    with ExitStack() as stack:
        if request.param == "pyserial":
            yield stack.enter_context(serving(board))
        elif request.param == "pyftdi":
            bus.chips.append(UsbChip(board, chip))
            yield "ftdi:///1"
        else:
            yield Kept(board)


@pytest.fixture(scope="module")
def expected_cycles():
    with Checker("sha256") as checker:
        return [each.cycles for each in checker.hash_many(MESSAGES)]


def test_digests_and_cycles_are_equal(port, expected_cycles):
    with Checker("sha256", port) as checker:
        results = list(checker.hash_many(MESSAGES))
    assert [each.digest for each in results] == [hashlib.sha256(m).digest() for m in MESSAGES]
    assert [each.cycles for each in results] == expected_cycles
    assert {each.setup.source for each in results} == {"simulated"}


def test_batch_larger_than_every_buffer(port):
    messages = [number.to_bytes(32) for number in range(300)]
    with Checker("sha256", port) as checker:
        digests = [each.digest for each in checker.hash_many(messages)]
    assert digests == [hashlib.sha256(each).digest() for each in messages]


def test_next_run_works_after_ctrl_c(port):
    def interrupt(size):
        sent.append(size)
        if len(sent) == 260:
            raise KeyboardInterrupt

    sent = []
    with pytest.raises(KeyboardInterrupt), Checker("sha256", port) as checker:
        list(checker.hash_many([bytes(32)] * 1000, interrupt))
    with Checker("sha256", port) as checker:
        assert checker.hash(b"abc").digest == ABC


def test_another_core_is_named_and_not_measured(port):
    with pytest.raises(BoardError, match="Expected sha512:basic.*runs sha256:basic"):
        Checker("sha512", port)
    with Checker("sha256", port) as checker:
        assert checker.hash(b"abc").digest == ABC


def test_ft2232d_gives_the_same_cycles(expected_cycles):
    with Checker("sha256", simulated_board(FT2232D, stall_chance=0.1)) as checker:
        assert [each.cycles for each in checker.hash_many(MESSAGES)] == expected_cycles


def test_raw_usb_survives_unplugging_and_leaves_the_chip_as_it_was(bus):
    usb = UsbChip(simulated_board(), FT2232H)
    bus.chips.append(usb)
    with Checker("sha256", "ftdi:///1") as checker:
        results = checker.hash_many([bytes(500)] * 1000)
        next(results)
        usb.is_plugged = False
        with pytest.raises(BoardError, match="Lost usb:SIM1/1.*plug it in"):
            list(results)
    usb.is_plugged = True
    with Checker("sha256", "ftdi:///1") as checker:
        assert checker.hash(b"abc").digest == ABC
    assert (usb.latency_ms, usb.owners, usb.without_driver) == (16, {}, set())


def test_serial_port_survives_unplugging():
    board, unplug = simulated_board(), threading.Event()
    server = Server(board)
    thread = threading.Thread(target=server.run, args=[unplug], daemon=True)
    thread.start()
    with Checker("sha256", server.path) as checker:
        results = checker.hash_many([bytes(500)] * 1000)
        next(results)
        unplug.set()
        thread.join()
        with pytest.raises(BoardError, match="Lost .*plug it in"):
            list(results)
    with serving(board) as path, Checker("sha256", path) as checker:
        assert checker.hash(b"abc").digest == ABC


def test_serve_command(cli):
    command = [sys.executable, "-m", "host.cli", "serve", "sha256", "--chip", "uart"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            path = server.stdout.readline().strip()
            result = cli("hash", "sha256", "--text", "abc", "--port", path, "--json").json
            assert (result["digest"], result["cycles"]["total"]) == (ABC.hex(), 209)
            assert cli("doctor", "--port", path).status == 0
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()
    with pytest.raises(BoardError, match="no port"):
        open_transport(path + "-gone")
