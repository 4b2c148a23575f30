"""The PHYs alone, echoing bytes against the chip models."""

import pytest
from migen import ClockDomain, Module, Signal
from migen.genlib.fifo import SyncFIFO

from boards.simulation.board import Harness, Simulation
from boards.tools.verilator.model import Model
from control_fpga.phys import make_phy
from crypto_fpga.gateware.verilog import emit
from host import BoardError
from protocol.ftdi import FT2232D, FT2232H, FT2232H_SYNC, UART

COUNTING = bytes(number % 251 for number in range(1025))


def echo(built_for, clock_hz, **choices):
    """A PHY for the chip `built_for`, wired to the chip of `choices`, or else to the same."""
    phy = make_phy(clock_hz, built_for)
    inputs, outputs = phy.inputs, phy.outputs
    top, queue, domain = Module(), SyncFIFO(8, 2048), ClockDomain("sys", reset_less=True)
    top.clock_domains += domain
    top.submodules += phy, queue
    ports = {name: Signal(len(pin)) for name, pin in outputs.items()}
    top.comb += [
        *(port.eq(outputs[name]) for name, port in ports.items()),
        *(queue.we.eq(phy.source.valid), queue.din.eq(phy.source.data)),
        *(phy.sink.valid.eq(queue.readable), phy.sink.data.eq(queue.dout)),
        queue.re.eq(phy.sink.ready),
    ]
    pins = {"clk": domain.clk} | inputs
    simulation = Simulation(clock_hz=clock_hz, **{"chip": built_for} | choices)
    return Harness(Model.of(emit(top, "echo", pins, ports)), simulation, 256)


def round_trip(board):
    board.write(COUNTING)
    return b"".join(iter(board.read, b""))


@pytest.mark.parametrize(
    "chip, clock_hz",
    [
        (FT2232H, 3_000_000),
        (FT2232H, 200_000_000),
        (FT2232D, 200_000_000),
        (UART, 24_000_000),
        (FT2232H_SYNC, 60_000_000),
    ],
)
def test_counting_bytes_arrive_unchanged_with_the_chip_pausing_everywhere(chip, clock_hz):
    for stall_chance, stall_cycles in [(0, 1), (1, 1), (1, 3), (1, 40), (0.3, 600)]:
        board = echo(chip, clock_hz, stall_chance=stall_chance, stall_cycles=stall_cycles, seed=1)
        assert round_trip(board) == COUNTING


@pytest.mark.parametrize(
    "limit, violation",
    [
        ("read_low_ns", "RD# too short"),
        ("write_low_ns", "write strobe low too briefly"),
        ("write_high_ns", "write strobe high too briefly"),
        ("write_setup_ns", "write data not set up"),
        ("write_hold_ns", "write data not held"),
        ("flag_delay_ns", "while (RXF|TXE)# is high"),
    ],
)
def test_fifo_model_asserts_each_limit(limit, violation):
    board = echo(FT2232D, 200_000_000, chip=FT2232D._replace(**{limit: 300}))
    with pytest.raises(BoardError, match=violation):
        round_trip(board)


def test_fifo_model_gives_wrong_data_to_a_hasty_read():
    board = echo(FT2232D, 200_000_000, chip=FT2232D._replace(read_data_valid_ns=300))
    assert round_trip(board) == bytes(byte ^ 0xFF for byte in COUNTING)


def test_ft2232h_data_must_outlast_the_end_of_the_strobe():
    hasty = FT2232H._replace(write_hold_ns=-FT2232H.skew_ns)
    with pytest.raises(BoardError, match="write data not held"):
        round_trip(echo(hasty, 200_000_000, chip=FT2232H))


@pytest.mark.parametrize("clock_hz", [27_000_000, 50_000_000])
def test_uart_bears_two_percent_between_the_clocks(clock_hz):
    for share in (0.98, 1.02):
        chip = UART._replace(baud=round(share * UART.baud))
        # Not inside the assertion, whose hidden variables would name the nets.
        board = echo(UART, clock_hz, chip=chip)
        assert round_trip(board) == COUNTING


def test_full_buffer_stalls_a_fifo_and_costs_a_uart_its_bytes():
    fifo, uart = echo(FT2232H, 3_000_000), echo(UART, 24_000_000)
    for board in (fifo, uart):
        board.write(COUNTING)
        assert board.run(200_000, room=512)[0] == COUNTING[:512]
    assert b"".join(iter(fifo.read, b"")) == COUNTING[512:]
    assert (uart.read(), uart.overruns) == (b"", len(COUNTING) - 512)
