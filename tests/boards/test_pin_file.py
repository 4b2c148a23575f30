import tomllib

import pytest

from boards.hardware import find_board
from host import InputError
from tests.boards.made_up_pins import made_up_pins

PINS = made_up_pins()


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "pins.toml").write_bytes(text.encode())
        return find_board("sasebo-gii", pins=tmp_path / "pins.toml").link

    return read


def test_without_a_pin_file_a_template_is_printed(cli, tmp_path, read):
    outcome = cli("build", "sha256", "--board", "sasebo-gii", "--out", tmp_path / "out")
    assert outcome.status == 2
    assert "--pins" in outcome.err
    template, filled = tomllib.loads(outcome.out), tomllib.loads(PINS)
    assert all(template[table].keys() == filled[table].keys() for table in ("usb", "control"))
    with pytest.raises(InputError, match="(?s)usb.data is missing.*crypto.odata is missing"):
        read(outcome.out)


def test_pins_reach_the_constraints(cli, tmp_path, stand_in):
    (tmp_path / "pins.toml").write_text(PINS)
    options = ["--board", "sasebo-gii", "--pins", tmp_path / "pins.toml", "--out", tmp_path]
    assert cli("build", "sha256", *options).status == 0
    assert 'NET "usb_fifo_data(7)" LOC=A8' in (tmp_path / "control/control_top.ucf").read_text()
    assert 'NET "link_idata(0)" LOC=A7' in (tmp_path / "crypto/crypto_top.ucf").read_text()


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + PINS.replace("\n", "\r\n\r\n"),
        PINS.lower(),
        PINS.upper(),
        PINS.replace("A1 A2 A3", "A1, A2;A3"),
        PINS.replace('"A1 A2 A3 A4 A5 A6 A7 A8"', str([f"A{n}" for n in range(1, 9)])),
    ],
    ids=["windows", "lower", "upper", "separators", "list"],
)
def test_file_as_people_type_it(read, typed):
    assert read(typed) == read(PINS)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('rd_n = "A11"\n', "", "usb.rd_n is missing"),
        ('rd_n = "A11"', 'rd_n = "B2"', "B2 is doubled: usb.rd_n and control.rst_n"),
        ('rd_n = "A11"', 'rd_n = "R9"', "R9 is doubled: the oscillator and usb.rd_n"),
        ('clk = "A1"', 'clk = "A7"', r"A7 is doubled: crypto.clk and crypto.idata\[0\]"),
        ('rd_n = "A11"', 'rd_n = "V18"', "Spartan-3A.* has no pin 'V18'"),
        ('rd_n = "A11"', 'rd_n = "A11|PULLUP"', "has no pin"),
        ("A1 A2 A3", "A1 A2", "usb.data has 7 pins, and needs 8"),
        ('busy = "B8"\n', "", "crypto.busy is missing"),
        ("rd_n", "rdn", "usb.rdn is not known"),
        ("LVCMOS33", "TTL", "link_io_standard must be one of"),
        ("[usb]", "[usb", "not valid TOML"),
    ],
)
def test_bad_map_is_refused(read, old, new, cause):
    assert PINS.count(old) == 1
    with pytest.raises(InputError, match=cause):
        read(PINS.replace(old, new))
