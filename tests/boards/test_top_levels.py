"""The Verilog that goes into each board's FPGAs, clocks and pads included, hashes correctly."""

import hashlib
import re
from pathlib import Path

import pytest

from boards.building.manifest import FpgaRole
from boards.cores import find_core
from boards.hardware import find_board, known_boards
from host import Checker, InputError
from host.doctor import check_board
from host.driver.device import Device
from host.transports.cw305 import program
from protocol.cw305 import SAM3U
from protocol.link import Link
from tests.boards.made_up_pins import made_up_pins
from tests.boards.whole_board import projects, simulate, top_level
from tests.usb.cw305 import SimulatedCw305

EXAMPLES = Path(__file__).parents[2] / "examples"
MESSAGES = [b"", b"abc", bytes(range(200)) * 6]


@pytest.fixture
def board_named(tmp_path):
    def find(name, has_busy=True):
        (tmp_path / "pins.toml").write_text(made_up_pins(has_busy))
        return find_board(name, pins=tmp_path / "pins.toml" if name == "sasebo-gii" else None)

    return find


def port_of(pcb, bus):
    """An FTDI chip is a byte stream as it is. A CW305 needs loading, and its own transport."""
    if pcb.chip != SAM3U:
        return pcb
    bus.chips.append(SimulatedCw305(pcb))
    program("usb", bytes.fromhex("aa995566"))
    return "usb"


def measure(port, link=Link.CLASSIC):
    with Checker("sha256", port, link) as checker:
        results = list(checker.hash_many(MESSAGES))
        assert checker.device.session.retries == 0
    assert [each.digest for each in results] == [hashlib.sha256(m).digest() for m in MESSAGES]
    return [each.cycles for each in results], results[0].setup


@pytest.mark.parametrize("name", known_boards())
def test_board_counts_as_the_simulator_does(board_named, bus, name):
    board = board_named(name)
    built = projects(board)
    port = port_of(simulate(board, built), bus)
    cycles, setup = measure(port)
    assert cycles == measure("sim")[0]
    assert (setup.board, setup.clock_hz, setup.source) == (name, board.clock_hz, "board")
    for role in built.keys() - {FpgaRole.BOTH}:
        on_link = [port for port in built[role].pins.values() if port.startswith("link_")]
        assert len(on_link) == 40, "two wires share a pin"


def test_stream_link_on_a_slow_clock_and_without_a_busy_wire(board_named):
    board = board_named("sasebo-gii", has_busy=False)
    built = projects(board, link=Link.STREAM, clock_hz=2_500_000)
    cycles, setup = measure(simulate(board, built), Link.STREAM)
    assert setup.clock_hz == 2_400_000
    assert {each.core for each in cycles} == {None}
    assert [each.total for each in cycles] == [e.total for e in measure("sim", Link.STREAM)[0]]
    assert set(doctor(simulate(board, built)).values()) == {"ok"}


def test_cw305_hashes_with_its_bus_still_and_triggers_for_just_the_cores_cycles(bus):
    pcb, samples = top_level("cw305"), []
    with Checker("sha256", port_of(pcb, bus)) as checker:
        stop = pcb.stop_bus_clock

        def watched(is_stopped):
            stop(is_stopped)
            for _ in range(2000 * is_stopped):
                pcb.run(1)
                samples.append((pcb.pins["scope"], pcb.pins["scope_clock"]))

        pcb.stop_bus_clock = watched
        cycles = checker.hash(b"abc").cycles
    trigger, clock = ("".join(map(str, levels)) for levels in zip(*samples))
    # Two cycles of the PLL's clock make one of the core's.
    assert trigger.strip("0") == "1" * 2 * cycles.core
    assert clock in ("01" * 1000, "10" * 1000)


@pytest.mark.parametrize(
    "name, core", [("sakura-g", "lwc-ascon"), ("ulx3s", "axis-keccak"), ("cw305", "apb-sha256")]
)
def test_users_cores_go_on_boards_in_a_language_that_the_tools_read(bus, name, core):
    board, manifest = find_board(name), str(EXAMPLES / core / "core.toml")
    built = projects(board, manifest, find_core(manifest).default_link)
    assert all(file.endswith(".v") for each in built.values() for file in each.design.files)
    port = port_of(simulate(board, built), bus)
    with Checker(manifest, port) as on_board, Checker(manifest) as simulated:
        found, expected = (
            [(each.digest, each.cycles) for each in checker.hash_many(MESSAGES)]
            for checker in (on_board, simulated)
        )
    assert found == expected


def test_ulx3s_pulls_up_the_esp32s_pins_of_both_revisions_and_drives_neither():
    [project] = projects(find_board("ulx3s")).values()
    for location in ("L2", "F1"):
        port = project.pins[location]
        assert f'IOBUF PORT "{port}" PULLMODE=UP' in project.files["both_top.lpf"]
        assert re.search(rf"input +wire +{port}\b", project.design.files["both_top.v"])


def test_sasebo_gii_variants(tmp_path):
    (tmp_path / "pins.toml").write_text(made_up_pins())
    board = find_board("sasebo-gii", "lx50", tmp_path / "pins.toml")
    assert "-p xc5vlx50-1-ff324" in projects(board)[FpgaRole.CRYPTO].files["crypto_top.xst"]
    with pytest.raises(InputError, match="does not fit an XC3S50A"):
        find_board("sasebo-gii", "XC3S50A")


def doctor(pcb):
    def sleep(seconds):
        # A hundredth of it is plenty where USB has no latency.
        end = pcb.elapsed_s + seconds / 100
        while pcb.elapsed_s < end:
            pcb.run(10_000)

    findings = check_board(Device(pcb), lambda: pcb.elapsed_s, sleep)
    return {each.check: each.verdict for each in findings}


@pytest.mark.parametrize("oscillator_hz, verdict", [(48_000_000, "ok"), (40_000_000, "failed")])
def test_doctor_measures_the_clock(board_named, oscillator_hz, verdict):
    board = board_named("sakura-g")
    found = doctor(simulate(board, projects(board), oscillator_hz=oscillator_hz))
    assert found == {"USB link": "ok", "Clock": verdict, "Link wires": "ok", "Crypto FPGA": "ok"}
