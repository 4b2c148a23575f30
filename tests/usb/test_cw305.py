"""The CW305's transport, through pyusb, against the control SoC behind a model of its bus."""

import hashlib
import random

import pytest

from host import BoardError, Checker, InputError
from host.transports import attached_ports, open_transport
from host.transports.cw305 import program
from protocol.cw305 import PLL_HZ, SAM3U
from tests.usb.cw305 import SimulatedCw305
from tests.usb.rig import simulated_board

BITSTREAM = b"a header" + b"\xff" * 8 + bytes.fromhex("aa995566") + bytes(range(256)) * 40
ABC = hashlib.sha256(b"abc").digest()


@pytest.fixture
def attach(bus):
    def attach(is_loaded=True, **choices):
        bus.chips.append(SimulatedCw305(simulated_board(SAM3U, clock_hz=PLL_HZ, **choices)))
        if is_loaded:
            program("usb", BITSTREAM)
        return bus.chips[-1]

    return attach


@pytest.mark.parametrize("stall_chance", [0, 0.3])
def test_digests_and_cycles_are_the_simulators(attach, stall_chance):
    attach(stall_chance=stall_chance, stall_cycles=9, seed=1)
    generator = random.Random(1)
    messages = [generator.randbytes(size) for size in [*range(300), 40_000]]
    with Checker("sha256", "usb") as checker, Checker("sha256") as simulated:
        results = list(checker.hash_many(messages))
        assert checker.device.session.retries == 0
        assert [e.cycles for e in results] == [e.cycles for e in simulated.hash_many(messages)]
    assert [each.digest for each in results] == [hashlib.sha256(m).digest() for m in messages]


@pytest.mark.parametrize("size", [444, 4001 + 444, 4001 - 68])
def test_whole_bitstream_arrives_whatever_its_size(attach, size):
    board = attach(is_loaded=False)
    body = bytes.fromhex("aa995566") + b"\x01" * size
    program("usb:CW1", b"a header" + body)
    assert board.bitstream.strip(b"\xff") == body


def test_pll_that_another_program_has_changed_is_set_again(attach):
    board = attach()
    board.pll_registers[14] = 10
    with Checker("sha256", "usb") as checker:
        assert checker.hash(b"abc").digest == ABC
    assert board.pll_hz == PLL_HZ
    # The bits of the other outputs are as they were.
    assert (board.pll_registers[6] & 0xA0, board.pll_registers[19]) == (0x80, 0xC0)


def test_read_that_was_cut_short_leaves_the_next_connection_working(attach):
    board = attach().board
    board.ask(37)
    board.run(10_000)
    with Checker("sha256", "usb") as checker:
        assert checker.hash(b"abc").digest == ABC
        assert checker.device.session.retries == 0


def test_it_is_listed_locked_and_no_ftdi_chip(attach):
    attach()
    assert [(each.port, each.is_ftdi) for each in attached_ports()] == [("usb:CW1/1", False)]
    with pytest.raises(BoardError, match="No board fits"):
        open_transport("ftdi:///1")
    with Checker("sha256", "usb"), pytest.raises(BoardError, match="in use"):
        program("usb", BITSTREAM)


def test_each_failure_names_its_cause(attach):
    board = attach(is_loaded=False)
    with pytest.raises(BoardError, match="not loaded"):
        Checker("sha256", "usb")
    with pytest.raises(InputError, match="not a Xilinx bitstream"):
        program("usb", b"some text")
    with pytest.raises(InputError, match="not a CW305"):
        program("/dev/ttyUSB0", BITSTREAM)
    write, board.write = board.write, lambda interface, data: None
    with pytest.raises(BoardError, match="did not take the bitstream"):
        program("usb", BITSTREAM)
    board.write = write
    program("usb", BITSTREAM)
    with Checker("sha256", "usb") as checker, pytest.raises(BoardError, match="Lost usb:CW1/1"):
        board.is_plugged = False
        checker.hash(b"abc")
