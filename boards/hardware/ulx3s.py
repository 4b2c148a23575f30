"""Radiona's ULX3S, revision 2.0 and later. Header pins: `ulx3s_v20.lpf` of emard/ulx3s."""

from dataclasses import replace
from functools import partial

from litex_boards.platforms import radiona_ulx3s

from boards.building.board import Board, Fpga, choose_device, straight_cable
from boards.building.ecp5 import ECP5
from protocol.ftdi import UART

DEVICES = ("LFE5U-12F", "LFE5U-25F", "LFE5U-45F", "LFE5U-85F")

# The pairs gp and gn that neither the ESP32 nor the ADC shares.
_NUMBERS = [*range(11), *range(18, 28)]
_GP = "B11 A10 A9 B9 A7 C8 C6 A6 A4 A2 C4 H18 F17 D18 C18 B15 B17 C16 D14 B13 D13"
_GN = "C11 A11 B10 C10 A8 B8 C7 B6 A5 B1 B4 H17 G18 E17 D17 C15 C17 D16 E14 C13 E13"


def ulx3s(device: str = "85F") -> Board:
    platform = partial(radiona_ulx3s.Platform, choose_device(device, DEVICES))
    # As in LiteX's own target: this keeps the ESP32 from restarting the FPGA.
    fpga = Fpga(ECP5, platform, held={"wifi_gpio0": 1}, loader="ulx3s")
    return Board("ulx3s", fpga, "clk25", 25_000_000, UART, clock_hz=12_500_000)


def ulx3s_pair(device: str = "85F") -> Board:
    pairs = zip(_NUMBERS, _GP.split(), _GN.split(), strict=True)
    pins = {f"g{side}{n}": pin for n, *pair in pairs for side, pin in zip("pn", pair)}
    # The clock takes gp0, a primary clock input, and its neighbour stays quiet.
    del pins["gn0"], pins["gn27"]
    one, link = ulx3s(device), straight_cable(pins, "LVCMOS33")
    return replace(one, name="ulx3s-pair", crypto=one.control, link=link, clock_hz=3_125_000)


BOARDS = {"ulx3s": ulx3s, "ulx3s-pair": ulx3s_pair}
