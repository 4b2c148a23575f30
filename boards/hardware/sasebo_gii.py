"""SASEBO-GII. Only its oscillator and LED pins are public; the owner supplies the rest."""

from functools import partial
from pathlib import Path

from litex.build.xilinx import XilinxPlatform

from boards.building.board import Board, Fpga, pin, usb_fifo
from boards.building.pin_file import Package, PinsNeededError, read_pin_file, template
from boards.building.xilinx import ISE
from protocol.ftdi import FT2232D

_VOLTS = "LVCMOS33"
_OSCILLATOR, _LEDS = "R9", ("T10", "R11")
_KNOWN = {_OSCILLATOR: "the oscillator"} | dict.fromkeys(_LEDS, "an LED")

_CONTROL = Package("Spartan-3A XC3S400A-FT256", "ABCDEFGHJKLMNPRT", 16, _KNOWN)
_CRYPTO = Package("Virtex-5 XC5VLX30-FF324", "ABCDEFGHJKLMNPRTUV", 18, {})


def sasebo_gii(pins: Path | None = None) -> Board:
    if pins is None:
        raise PinsNeededError(
            "SASEBO-GII's link and USB pins are not public. Save the template, fill it in from "
            "your board's schematic, and give it with --pins.",
            template(_CONTROL, _CRYPTO),
        )
    link, usb = read_pin_file(pins, _CONTROL, _CRYPTO)
    io = [
        pin("clk24", _OSCILLATOR, _VOLTS),
        *(pin("user_led", location, _VOLTS, number) for number, location in enumerate(_LEDS)),
        usb_fifo(_VOLTS, **usb),
    ]
    return Board(
        "sasebo-gii",
        control=Fpga(ISE, partial(XilinxPlatform, "xc3s400a-4-ft256", io)),
        crypto=Fpga(ISE, partial(XilinxPlatform, "xc5vlx30-1-ff324", [])),
        oscillator="clk24",
        oscillator_hz=24_000_000,
        chip=FT2232D,
        usb_channel=2,
        clock_hz=12_000_000,
        link=link,
    )


BOARDS = {"sasebo-gii": sasebo_gii}
