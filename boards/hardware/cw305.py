"""NewAE's ChipWhisperer CW305.

Pins: `cw305.xdc` of newaetech/chipwhisperer. That of hal-lab-u-tokyo/cw305-shell agrees.
"""

from typing import Any

from litex.build.xilinx import XilinxPlatform

from boards.building.board import Board, Fpga, choose_device, pin, pin_group
from boards.building.xilinx import VIVADO
from protocol.cw305 import LOADER, PLL_HZ, SAM3U

DEVICES = ("XC7A35T", "XC7A100T")

_VOLTS = "LVCMOS33"
_IO = [
    # The output Y1 of the board's PLL, which the host sets.
    pin("pll_clk1", "N13", _VOLTS),
    pin("user_led", "T2", _VOLTS, 0),
    pin("user_led", "T3", _VOLTS, 1),
    # TIO4 of the 20-pin connector, where a ChipWhisperer looks for its trigger.
    pin("trigger", "T14", _VOLTS),
    # HS1 of that connector, a ChipWhisperer's external clock.
    pin("capture_clock", "M16", _VOLTS),
    pin_group(
        "usb_bus",
        _VOLTS,
        clock="F5",
        data="A7 B6 D3 E3 F3 B5 K1 K2",
        ce_n="A3",
        rd_n="A4",
        wr_n="C2",
    ),
]


def cw305(device: str = "100T") -> Board:
    part = f"{choose_device(device, DEVICES).lower()}ftg256-2"

    def platform() -> Any:
        made = XilinxPlatform(part, _IO, toolchain="vivado")
        made.add_platform_command("set_property CFGBVS VCCO [current_design]")
        made.add_platform_command("set_property CONFIG_VOLTAGE 3.3 [current_design]")
        return made

    fpga = Fpga(VIVADO, platform, loader=LOADER)
    return Board("cw305", fpga, "pll_clk1", PLL_HZ, SAM3U, clock_hz=24_000_000)


BOARDS = {"cw305": cw305}
