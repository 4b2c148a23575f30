"""A UART has no back-pressure, so the host must never ask for more than the buffers hold."""

import hashlib
import time

import pytest
from serial import Serial

from boards.simulation.serve import serving
from crypto_fpga.message import Message
from host import BoardError, Checker
from protocol.frames import BUFFER_WORDS
from protocol.ftdi import BL616, UART
from tests.usb.rig import simulated_board
from tests.usb.slow_usb import SlowUsb
from tests.usb.usb_device import UsbChip

MESSAGES = [number.to_bytes(32) for number in range(1000)]
BYTES_PER_S = UART.baud / 10


def batch(core, unread_bytes=SlowUsb.unread_bytes, latency_s=0.001, host_delay_s=0.001):
    """The retries, the bytes lost, and the share of the time that the busier wire is in use."""
    board = simulated_board(UART, core)
    usb = SlowUsb(board, latency_s, host_delay_s=host_delay_s)
    usb.unread_bytes = unread_bytes
    with Checker(core, usb) as checker:
        start_s, usb.bytes_read, usb.bytes_written = usb.elapsed_s, 0, 0
        assert len(list(checker.hash_many(MESSAGES))) == len(MESSAGES)
        seconds = usb.elapsed_s - start_s
        busy = max(usb.bytes_read, usb.bytes_written) / BYTES_PER_S / seconds
        retries = checker.device.session.retries
        print(f"{core}, timer {latency_s} s: {seconds:.3f} s, {busy:.1%} busy, {retries} retries")
        return retries, board.overruns, busy


@pytest.mark.parametrize(
    "core, latency_s", [("sha256", 0.001), ("sha256", 0.016), ("ascon-hash256", 0.016)]
)
def test_short_messages_keep_the_uart_busy_and_lose_nothing(core, latency_s):
    retries, lost, busy = batch(core, latency_s=latency_s)
    assert (retries, lost) == (0, 0)
    assert 0.8 <= busy <= 1


def test_host_that_asks_for_too_much_loses_bytes_and_is_told(caplog):
    retries, lost, _ = batch("sha256", unread_bytes=None)
    assert retries and lost
    assert f"USB retry {retries}" in caplog.text


def test_slow_host_loses_nothing():
    assert batch("sha256", host_delay_s=0.05)[:2] == (0, 0)


@pytest.mark.parametrize("is_raw", [False, True], ids=["pyserial", "pyftdi"])
def test_transports_lose_nothing_while_the_caller_is_away(bus, is_raw):
    board = simulated_board(UART)
    bus.chips.append(UsbChip(board if is_raw else None, UART))
    with (
        serving(simulated_board(UART) if is_raw else board) as path,
        Checker("sha256", "ftdi:///1" if is_raw else path) as checker,
    ):
        results = checker.hash_many(MESSAGES[:400])
        digests = [next(results).digest]
        time.sleep(0.3)
        digests += [each.digest for each in results]
        assert board.overruns == 0
    assert digests == [hashlib.sha256(each).digest() for each in MESSAGES[:400]]


def test_terminal_holds_no_more_than_a_driver_and_the_chip():
    class Unread:
        """Sends a batch, and leaves the replies until the board has lost some."""

        is_away = False

        def write(self, data):
            port.write(data)
            deadline = time.monotonic() + 60
            while self.is_away and not board.overruns and time.monotonic() < deadline:
                time.sleep(0.01)
            self.is_away = False

        def read(self, timeout_s):
            return port.read(port.in_waiting or 1)

    board, transport = simulated_board(UART), Unread()
    with serving(board) as path, Serial(path, UART.baud, timeout=0.5) as port:
        checker = Checker("sha256", transport)
        transport.is_away = True
        assert len(list(checker.hash_many(MESSAGES[:110]))) == 110
    assert board.overruns and checker.device.session.retries


def test_bridge_that_drops_long_bursts_is_sent_none():
    message = bytes(40_000)
    with Checker("sha256", SlowUsb(simulated_board(BL616))) as checker:
        assert checker.hash(message).digest == hashlib.sha256(message).digest()
        assert checker.device.session.retries == 0

        checker.device.session.window_words = BUFFER_WORDS
        with pytest.raises(BoardError, match="USB link failed"):
            checker.hash(message)


@pytest.mark.parametrize("unread_bytes", [SlowUsb.unread_bytes, BL616.buffers.to_host])
def test_one_long_output_is_paced_too_and_keeps_its_counts(unread_bytes):
    message = Message.of(b"abc").with_output(8 * 12_001)
    board = simulated_board(BL616, "shake128")
    usb = SlowUsb(board, latency_s=0.001, host_delay_s=0.05)
    usb.unread_bytes = unread_bytes
    with Checker("shake128", usb) as checker, Checker("shake128") as unpaced:
        result = checker.hash(message)

        assert (checker.device.session.retries, board.overruns) == (0, 0)
        assert result.digest == hashlib.shake_128(b"abc").digest(12_001)
        assert result.cycles == unpaced.hash(message).cycles


@pytest.mark.parametrize("is_raw", [False, True], ids=["pyserial", "pyftdi"])
def test_a_usual_rate_is_found(bus, is_raw):
    bus.chips.append(UsbChip(simulated_board(BL616), BL616))
    with (
        serving(simulated_board(BL616)) as path,
        Checker("sha256", "ftdi:///1" if is_raw else path) as checker,
    ):
        assert checker.hash(b"abc").cycles.total == 209
        assert checker.transport.baud == BL616.baud


def test_another_rate_must_be_told(cli, monkeypatch):
    with serving(simulated_board(UART._replace(baud=1_000_000))) as path:
        assert cli("verify", "sha256", "--port", path, "--baud", 1_000_000).status == 0
        assert cli("hash", "sha256", "--text", "abc", "--port", f"{path}@1000000").status == 0
        assert "from 115200" in cli("verify", "sha256", "--port", path, "--baud", 96).err
        monkeypatch.setattr("host.driver.session.SILENCE_S", 0.01)
        assert "any --baud" in cli("verify", "sha256", "--port", path).err
