"""Simulated boards, and a fixture that hides this machine's own USB devices from the tests."""

import pytest

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard, Simulation
from protocol.ftdi import FT2232H
from protocol.link import Link
from tests.usb.usb_bus import SimulatedUsb


def simulated_board(chip=FT2232H, core="sha256", **choices):
    return SimulatedBoard.with_core(find_core(core), Link.CLASSIC, Simulation(chip=chip, **choices))


@pytest.fixture(autouse=True)
def bus(monkeypatch):
    """The only USB bus. `bus.serial_ports` is what the system's serial driver lists."""
    bus = SimulatedUsb()
    bus.serial_ports = []
    monkeypatch.setattr("usb.backend.libusb1.get_backend", lambda: bus)
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: bus.serial_ports)
    return bus
