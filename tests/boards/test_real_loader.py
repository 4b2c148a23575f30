"""The installed openFPGALoader takes each board's command line, and gets as far as USB."""

from pathlib import Path

import pytest

from boards.hardware import find_board, known_boards
from boards.tools.run import ToolFailedError
from host.driver.programmers import choose_programmer
from protocol import cw305
from tests.boards.made_up_pins import made_up_pins

VENDORS = {each.read_text().strip() for each in Path("/sys/bus/usb/devices").glob("*/idVendor")}


@pytest.mark.skipif("0403" in VENDORS, reason="it would load the board that is attached")
@pytest.mark.parametrize("serial", [None, "FT4XK2"])
@pytest.mark.parametrize("name", known_boards())
def test_only_the_device_is_missing(tmp_path, name, serial):
    (tmp_path / "pins.toml").write_text(made_up_pins())
    board = find_board(name, pins=tmp_path / "pins.toml" if name == "sasebo-gii" else None)
    bitstream = tmp_path / ("top.fs" if name == "tang-nano-20k" else "top.bit")
    bitstream.touch()
    for role, fpga in board.fpgas.items():
        cable = "digilent_hs2" if fpga.loader in (None, cw305.LOADER) else None
        # Of a pair, the crypto FPGA's programmer must be attached or named.
        named = serial or ("FT4XK3" if role == "crypto" and not cable else None)
        program = choose_programmer(role, fpga.loader, str(tmp_path / "tty"), cable, named)
        with pytest.raises(ToolFailedError) as failure:
            program(bitstream)
        assert "unable to open ftdi device" in failure.value.log
