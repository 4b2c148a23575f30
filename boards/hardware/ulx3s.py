"""Radiona's ULX3S, revision 2.0 and later.

Pins: LiteX's platform, and `ulx3s_v20.lpf` and `ulx3s_v316.lpf` of emard/ulx3s.
"""

import re
from dataclasses import replace
from typing import Any

from litex.build.generic_platform import Misc
from litex_boards.platforms import radiona_ulx3s

from boards.building.board import Board, Fpga, choose_device, pin, straight_cable
from boards.building.ecp5 import ECP5
from protocol.ftdi import UART

DEVICES = ("LFE5U-12F", "LFE5U-25F", "LFE5U-45F", "LFE5U-85F")

# The pairs gp and gn that neither the ESP32 nor the ADC shares.
_NUMBERS = [*range(11), *range(18, 28)]
_GP = "B11 A10 A9 B9 A7 C8 C6 A6 A4 A2 C4 H18 F17 D18 C18 B15 B17 C16 D14 B13 D13"
_GN = "C11 A11 B10 C10 A8 B8 C7 B6 A5 B1 B4 H17 G18 E17 D17 C15 C17 D16 E14 C13 E13"

# With its GPIO0 low, the ESP32 restarts the FPGA. That is on L2 up to revision 3.1.4, and on F1
# from 3.1.6; the other pin is its enable, or its GPIO22. The maker's files pull all four up, and a
# pull-up fights nobody, so one bitstream serves every revision.
_ESP32 = {"esp32_l2": "L2", "esp32_f1": "F1"}


def ulx3s(device: str = "85F") -> Board:
    part = choose_device(device, DEVICES)

    def platform() -> Any:
        made = radiona_ulx3s.Platform(part)
        made.add_extension(
            [(*pin(name, at, "LVCMOS33"), Misc("PULLMODE=UP")) for name, at in _ESP32.items()]
        )
        return made

    fpga = Fpga(ECP5, platform, loader="ulx3s", pulled=list(_ESP32))
    return Board(
        "ulx3s",
        fpga,
        "clk25",
        25_000_000,
        UART,
        clock_hz=25_000_000,
        oscillator_multiplier=2,
        device_named=_device_named,
    )


def _device_named(product: str) -> str | None:
    """The maker writes it like `ULX3S FPGA 85K v3.0.8`."""
    size = re.match(r"ULX3S FPGA (12|25|45|85)[KF]\b", product, re.IGNORECASE)
    return f"{size[1]}F" if size else None


def ulx3s_pair(device: str = "85F") -> Board:
    pairs = zip(_NUMBERS, _GP.split(), _GN.split(), strict=True)
    pins = {f"g{side}{n}": at for n, *pair in pairs for side, at in zip("pn", pair)}
    # The clock takes gp0, a primary clock input, and its neighbour stays quiet.
    del pins["gn0"], pins["gn27"]
    one, link = ulx3s(device), straight_cable(pins, "LVCMOS33")
    return replace(one, name="ulx3s-pair", crypto=one.control, link=link, clock_hz=3_125_000)


BOARDS = {"ulx3s": ulx3s, "ulx3s-pair": ulx3s_pair}
