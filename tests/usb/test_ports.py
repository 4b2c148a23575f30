"""Finding, choosing and locking a board, and ports with no working board behind them."""

import errno
import os
from types import SimpleNamespace

import pytest

from boards.simulation.serve import serving
from host import BoardError, Checker, InputError
from host.driver.device import Device
from host.transports import attached_ports, open_transport
from protocol.ftdi import FT2232H
from tests.usb.rig import simulated_board
from tests.usb.usb_device import UsbChip


def serial_port(device, location, serial_number):
    return SimpleNamespace(
        device=device,
        location=location,
        serial_number=serial_number,
        vid=0x0403,
        pid=0x6010,
        product="Board",
    )


@pytest.fixture
def twins(bus):
    """Two equal boards, of which only the second is loaded."""
    bus.chips += [UsbChip(None, FT2232H, "ONE", 1), UsbChip(simulated_board(), FT2232H, "TWO", 2)]
    return bus.chips


def test_ports_are_listed(twins, bus, cli, tmp_path):
    (tmp_path / "tty").touch()
    bus.serial_ports.append(serial_port(str(tmp_path / "tty"), "1-2:1.1", "TWO"))
    listed = [
        (each["port"], each["usb_path"], each["device"]) for each in cli("ports", "--json").json
    ]
    assert listed == [
        ("usb:ONE/1", "1-1", None),
        ("usb:ONE/2", "1-1", None),
        ("usb:TWO/1", "1-2", None),
        ("usb:TWO/2", "1-2", str(tmp_path / "tty")),
    ]
    assert "usb:TWO/2" in cli("ports").out
    assert 'ATTR{idVendor}=="0403"' in cli("ports", "--udev-rules").out


def test_no_udev_rule_ties_the_users_access_to_a_group_that_may_be_missing(cli):
    rules = [line for line in cli("ports", "--udev-rules").out.splitlines() if "uaccess" in line]
    assert len(rules) == 3 and not any("GROUP" in line for line in rules)


def test_channels_are_told_apart_as_ftdis_windows_driver_names_them(bus):
    bus.serial_ports += [serial_port("COM4", None, "FT4XK2A"), serial_port("COM5", None, "FT4XK2B")]
    listed = [(each.port, each.device) for each in attached_ports()]
    assert listed == [("usb:FT4XK2/1", "COM4"), ("usb:FT4XK2/2", "COM5")]


@pytest.mark.parametrize("libusb_may_open", [False, True])
def test_windows_lists_a_board_once_although_libusb_sees_it_too(bus, libusb_may_open):
    bus.chips.append(UsbChip(None, FT2232H, "FT4XK2"))
    bus.chips[0].is_permitted = libusb_may_open
    # libusb may open it once the first channel has been given WinUSB, for openFPGALoader.
    first = None if libusb_may_open else "COM4"
    bus.serial_ports += [serial_port("COM5", None, "FT4XK2B")]
    bus.serial_ports += [serial_port(first, None, "FT4XK2A")] if first else []
    listed = [(each.port, each.device) for each in attached_ports()]
    assert listed == [("usb:FT4XK2/1", first), ("usb:FT4XK2/2", "COM5")]


@pytest.mark.parametrize("ends", ["01", "AB"], ids=["apples", "ftdis"])
def test_channels_are_told_apart_as_the_drivers_of_macos_name_them(bus, ends):
    bus.chips.append(UsbChip(None, FT2232H, "FT4XK2"))
    devices = [f"/dev/cu.usbserial-FT4XK2{end}" for end in ends]
    bus.serial_ports += [serial_port(device, "1-1", "FT4XK2") for device in reversed(devices)]
    listed = [(each.port, each.device) for each in attached_ports()]
    assert listed == [("usb:FT4XK2/1", devices[0]), ("usb:FT4XK2/2", devices[1])]


@pytest.mark.parametrize("port", ["usb", "usb/1", "usb:TWO", "ftdi:///1", "ftdi://ftdi:2232/1"])
def test_two_boards_are_never_guessed_between(twins, port):
    with pytest.raises(InputError, match="Choose one of: .*usb:TWO/1"):
        open_transport(port)


@pytest.mark.parametrize(
    "port",
    [
        *("usb:TWO/1", "USB:two/1", "usb:1-2/1", "ftdi://ftdi:2232h:TWO/1", "ftdi://::1-2/1"),
        "ftdi://0x403:0x6010:1:3/1",
    ],
)
def test_board_is_chosen_by_serial_number_or_path(twins, port):
    with Checker("sha256", port) as checker:
        assert checker.hash(b"abc").cycles.total == 209


def test_boards_with_one_serial_number_go_by_path(twins):
    twins[0].serial_number = "TWO"
    assert [each.port for each in attached_ports()][::2] == ["usb:1-1/1", "usb:1-2/1"]
    with pytest.raises(InputError, match="fits 2 ports"):
        open_transport("usb:TWO/1")


@pytest.mark.parametrize(
    "port, status, cause",
    [
        ("usb:THREE/1", 3, "No board fits"),
        ("ftdi://ftdi:232h/1", 3, "No board fits"),
        ("ftdi://", 2, "Cannot read the port"),
        ("usb:TWO/9", 2, "Cannot read the port"),
        (" ", 2, "empty"),
    ],
)
def test_bad_port_names(twins, cli, port, status, cause):
    outcome = cli("hash", "sha256", "--text", "abc", "--port", port)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err


def test_file_is_not_a_port_and_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(BoardError, match="Cannot open"):
        open_transport(str(tmp_path / "notes"))
    assert (tmp_path / "notes").read_text() == "precious"


@pytest.mark.parametrize("first", ["serial", "raw"])
def test_second_user_is_refused_and_the_first_is_not_disturbed(twins, bus, first):
    with serving(simulated_board()) as path:
        if first == "serial":
            bus.serial_ports.append(serial_port(path, "1-2:1.0", "TWO"))
        seconds = ["usb:TWO/1", "ftdi://::TWO/1", *([path] if first == "serial" else [])]
        with Checker("sha256", "usb:TWO/1") as checker:
            for second in seconds:
                with pytest.raises(BoardError, match="in use by another program"):
                    open_transport(second)
            assert checker.hash(b"abc").cycles.total == 209
        open_transport(seconds[-1]).close()


def test_missing_permission_names_the_device_and_the_fix(twins, cli):
    twins[1].is_permitted = False
    for port, device in (("usb:1-2/1", "usb:1-2/1"), ("usb:TWO/1", "USB path 1-2")):
        outcome = cli("hash", "sha256", "--text", "abc", "--port", port)
        assert outcome.status == 3
        assert device in outcome.err and "checker ports --udev-rules" in outcome.err
    assert "udev-rules" in cli("ports").out
    assert "udev-rules" in cli("doctor").out


def test_missing_permission_on_a_serial_device(monkeypatch, tmp_path):
    def refuse(path, *arguments):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    # Tests may run as root, whom no file mode stops.
    with monkeypatch.context() as patch, pytest.raises(BoardError, match="permission.*tty.*udev"):
        patch.setattr(os, "open", refuse)
        open_transport(str(tmp_path / "tty"))


def test_silent_serial_port_gives_a_link_error_and_no_result(cli):
    ours, theirs = os.openpty()
    outcome = cli("hash", "sha256", "--text", "abc", "--port", os.ttyname(theirs))
    os.close(ours)
    os.close(theirs)
    assert (outcome.status, outcome.out) == (3, "")
    assert "does not answer" in outcome.err


def test_waits_on_a_silent_port_add_up_to_under_five_seconds():
    waits = []
    silent = SimpleNamespace(write=len, read=lambda timeout_s: waits.append(timeout_s) or b"")
    with pytest.raises(BoardError, match="does not answer"):
        Device(silent).info()
    assert 0 < sum(waits) < 5


def test_unloaded_fifo_board_is_named(twins):
    with pytest.raises(BoardError, match="takes no data.*not loaded"):
        Checker("sha256", "usb:ONE/1")


def test_port_that_only_echoes_is_no_board():
    unread = []
    echo = SimpleNamespace(write=unread.append, read=lambda _: unread.pop(0) if unread else b"")
    with pytest.raises(BoardError, match="USB link failed"):
        Device(echo).info()
