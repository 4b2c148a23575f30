"""SAKURA-X, also sold as SASEBO-GIII. Pins: AIST's, as in hal-lab-u-tokyo/sakura-x-shell."""

from functools import partial

from litex.build.xilinx import XilinxPlatform

from boards.building.board import Board, Fpga, LinkWire, pin, usb_fifo
from boards.building.xilinx import ISE, VIVADO
from protocol.ftdi import FT2232H

_VOLTS = "LVCMOS25"

_CONTROL_IO = [
    pin("clk24", "M3", _VOLTS),
    pin("oscillator_inhibit_n", "M1", _VOLTS),
    # The board's LEDs 5 and 6.
    pin("user_led", "H5", _VOLTS, 0),
    pin("user_led", "H6", _VOLTS, 1),
    pin("usb_reset_n", "P3", _VOLTS),
    pin("usb_siwu_n", "L3", _VOLTS),
    usb_fifo(_VOLTS, data="N4 H4 M2 H3 K6 M4 K2 K1", rxf_n="H1", txe_n="P5", rd_n="L6", wr="M5"),
]
_CONTROL_HELD = {"oscillator_inhibit_n": 1, "usb_reset_n": 1, "usb_siwu_n": 1}
# The Kintex-7 runs on the link's clock, so its own oscillator is stopped.
_CRYPTO_IO = [pin("oscillator_inhibit_n", "J8", _VOLTS)]


def _group(label: str, io_standard: str, control: str, crypto: str) -> list[LinkWire]:
    ends = enumerate(zip(control.split(), crypto.split(), strict=True))
    return [LinkWire(*pair, io_standard, f"{label}{number}") for number, pair in ends]


_HPIC_P = _group(
    "HPIC p",
    "LVCMOS15",
    "D21 C19 B21 D19 C20 F18 A20 F21 K20 H21 M20 J20 H20 L20 E20 G19 G20 H19 M21",
    "V4 V2 W1 AB1 Y3 U7 V3 AF10 AC13 AE12 U6 AE13 AA10 AB12 AA4 AE8 AD10 Y13 AA13",
)
_HPIC_N = _group("HPIC n", "LVCMOS15", "D22 B20 B22", "W4 V1 Y1")
_HRIC_P = _group(
    "HRIC p",
    _VOLTS,
    "D9 C15 E16 B14 C17 D7 B16 B6 B10 B12 C7 D14 D15 C13 D10 D6 C5 B8",
    "T22 M24 K25 R26 M25 U17 N26 R16 T20 R22 M21 T24 P23 N21 R21 N18 R18 U19",
)

# Each wire has the direction of AIST's stock design or is unused there, so the two cannot fight.
_LINK = {
    "clk": LinkWire("K21", "AB11", "LVCMOS15", "HPIC clk p"),
    **{"rst_n": _HPIC_P[18], "init": _HRIC_P[16], "load": _HPIC_P[16], "fetch": _HPIC_P[17]},
    **{"eom": _HRIC_P[17]},
    **{f"idata[{bit}]": _HRIC_P[bit] for bit in range(16)},
    **{"ack": _HPIC_N[1], "busy": _HPIC_N[2]},
    **{f"odata[{bit}]": _HPIC_P[bit] for bit in range(16)},
}


def sakura_x() -> Board:
    control = partial(XilinxPlatform, "xc6slx45-2-fgg484", _CONTROL_IO)
    crypto = partial(XilinxPlatform, "xc7k160tfbg676-1", _CRYPTO_IO, toolchain="vivado")
    return Board(
        "sakura-x",
        control=Fpga(ISE, control, _CONTROL_HELD),
        crypto=Fpga(VIVADO, crypto, {"oscillator_inhibit_n": 0}),
        oscillator="clk24",
        oscillator_hz=24_000_000,
        chip=FT2232H,
        clock_hz=12_000_000,
        link=_LINK,
    )


BOARDS = {"sakura-x": sakura_x}
