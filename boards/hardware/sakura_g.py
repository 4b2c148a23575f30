"""SAKURA-G, revision R1. Pins: Morita-tech's `sakura_g_ctrl_r1.ucf` and `sakura_g_main_r1.ucf`."""

from functools import partial

from litex.build.xilinx import XilinxPlatform

from boards.building.board import Board, Fpga, LinkWire, pin, usb_fifo
from boards.building.xilinx import ISE
from protocol.ftdi import FT2232H

_VOLTS = "LVCMOS25"

_CONTROL_IO = [
    pin("clk48", "J3", _VOLTS),
    pin("oscillator_inhibit_n", "H1", _VOLTS),
    pin("user_led", "F1", _VOLTS, 0),
    pin("user_led", "G2", _VOLTS, 1),
    pin("usb_reset_n", "P15", _VOLTS),
    pin("usb_siwu_n", "K15", _VOLTS),
    usb_fifo(
        _VOLTS,
        data="M13 L12 K12 K13 K11 J11 H11 H12",
        rxf_n="N15",
        txe_n="M15",
        rd_n="L14",
        wr="L15",
    ),
]
_HELD = {"oscillator_inhibit_n": 1, "usb_reset_n": 1, "usb_siwu_n": 1}

# MC_IC_D0 to MC_IC_D50, at each end.
_CONTROL_ENDS = """
    D1 C1 C2 B3 A3 A4 B5 A5 B7 A7 A8 A9 B9 A10 A11 B11 A12
    A13 B13 B15 C14 C15 D15 E14 E15 F15 G14 G15 H15 G3 F4 F3 F5 E3
    D5 C5 E6 D7 C8 D8 E7 E8 E9 D10 C10 C11 D11 C12 G12 D13 F12
"""
_CRYPTO_ENDS = """
    W1 Y1 Y2 AA2 AB2 AB3 AA4 AB4 AA6 AB6 AB11 AB12 AA12 AB13 AB14 AA14 AB15
    AB16 AA16 AB18 AA18 AB19 AB20 AA20 AB21 AA21 AA22 Y21 Y22 V3 W3 Y3 W4 Y4
    Y7 Y8 W9 AA10 AB7 AB10 Y10 Y11 W11 W12 Y12 Y13 Y14 W14 Y15 W15 Y16
"""
_ENDS = list(zip(_CONTROL_ENDS.split(), _CRYPTO_ENDS.split(), strict=True))

# Each wire keeps the direction that it has in UEC's stock design, so the two cannot fight.
_NUMBERS = {
    **{"clk": 12, "rst_n": 10, "init": 14, "load": 17, "fetch": 31, "eom": 32},
    **{f"idata[{bit}]": n for bit, n in enumerate([*range(8), *range(34, 42)])},
    **{"ack": 15, "busy": 16},
    **{f"odata[{bit}]": n for bit, n in enumerate([*range(18, 26), *range(43, 51)])},
}


def sakura_g() -> Board:
    return Board(
        "sakura-g",
        control=Fpga(ISE, partial(XilinxPlatform, "xc6slx9-2-csg225", _CONTROL_IO), _HELD),
        crypto=Fpga(ISE, partial(XilinxPlatform, "xc6slx75-2-csg484", [])),
        oscillator="clk48",
        oscillator_hz=48_000_000,
        oscillator_divider=2,
        chip=FT2232H,
        clock_hz=12_000_000,
        link={
            name: LinkWire(_ENDS[n][0], _ENDS[n][1], _VOLTS, f"MC_IC_D{n}")
            for name, n in _NUMBERS.items()
        },
    )


BOARDS = {"sakura-g": sakura_g}
