"""Sipeed's Tang Nano 20K. Every pin comes from LiteX's platform; Sipeed's own examples agree."""

from functools import partial

from litex_boards.platforms import sipeed_tang_nano_20k

from boards.building.board import Board, Fpga
from boards.building.gowin import Gowin
from protocol.ftdi import BL616


def tang_nano_20k() -> Board:
    platform = partial(sipeed_tang_nano_20k.Platform, toolchain="apicula")
    return Board(
        "tang-nano-20k",
        Fpga(Gowin("gw2a", "GW2A-18C"), platform, loader="tangnano20k"),
        oscillator="clk27",
        oscillator_hz=27_000_000,
        chip=BL616,
        usb_channel=2,
        # Low, because the open tools cannot be believed on timing.
        clock_hz=6_750_000,
        lights="led_n",
    )


BOARDS = {"tang-nano-20k": tang_nano_20k}
