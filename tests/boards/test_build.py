"""`checker build`, with stand-ins for the vendors' tools."""

import json
import re

import pytest

from boards.building.ecp5 import check_timing
from boards.building.manifest import FpgaRole
from boards.building.timing import BuildTiming, TooFastError
from boards.cores import find_core
from crypto_fpga.top.link import link_design
from protocol.errors import ToolError
from protocol.ftdi import UART
from tests.on_board.desk import without_routing
from tests.usb.usb_device import UsbChip


@pytest.fixture
def build(cli, tmp_path, stand_in):
    return lambda board, *options: cli(
        "build", "sha256", "--board", board, "--out", tmp_path / "out", *options
    )


@pytest.fixture
def ise(stand_in):
    """Its router meets timing unless the constraints match `misses`."""

    def install(misses="nothing"):
        for name in ("xst", "netgen", "ngdbuild", "map"):
            stand_in(name)
        report = f'grep -q "{misses}" *.ucf || echo "All constraints were met."'
        stand_in("par", f'({report}) > "$(basename *.xst .xst).par"')
        stand_in("bitgen", 'touch "$(basename *.xst .xst).bit"')

    return install


def test_projects_stand_alone_when_no_tool_is_here(build, tmp_path):
    outcome = build("sakura-x")
    out = tmp_path / "out"
    assert outcome.status == 0
    assert outcome.out.count("not built yet") == 2
    for name, text in link_design(find_core("sha256")).files.items():
        assert (out / "crypto" / name).read_text() == text
    for path in out.rglob("*.*"):
        assert not re.search(r"[ {]/\w+/\w+", path.read_text("ascii")), path

    ucf, xdc = (
        (out / "control/control_top.ucf").read_text(),
        (out / "crypto/crypto_top.xdc").read_text(),
    )
    assert 'NET "link_clk" LOC=K21 | IOSTANDARD=LVCMOS15' in ucf
    assert "set_property LOC AB11 [get_ports {link_clk}]" in xdc
    assert "| clk | control | HPIC clk p | K21 | AB11 |" in (out / "wiring.md").read_text()
    assert "register_balancing no" in (out / "control/control_top.xst").read_text()

    # An answer's way out of one project and into the other fits in half a cycle of 12 MHz.
    clock_out, answer_in = map(float, re.findall(r'TS_link_\w+" = .* ([\d.]+) ns', ucf))
    answer_out = 1000 / 12 - float(re.search(r"output_delay.*-max ([\d.]+)", xdc)[1])
    assert clock_out + answer_out + answer_in < 1000 / 12 / 2 - 4


def test_clock_is_lowered_until_timing_is_met(build, ise, tmp_path):
    ise(misses=" 83.333 ")
    manifest = build("sakura-g", "--json").json
    assert manifest["clock_hz"] == 4_000_000
    assert [part["to_do"] for part in manifest["parts"]] == [None, None]
    assert len(list(tmp_path.glob("out/*/*.bit"))) == 2


def test_missed_timing_fails_and_leaves_nothing_to_load(build, ise, tmp_path):
    ise(misses=" 83.333 ")
    assert build("sakura-g", "--clock-mhz", 6).status == 0
    outcome = build("sakura-g", "--clock-mhz", 12)
    assert outcome.status == 4
    assert "ISE missed timing at 12 MHz" in outcome.err
    assert not [*tmp_path.glob("out/*/*.bit"), *tmp_path.glob("out/build.json")]
    assert len([*tmp_path.glob("out/earlier-1/*/*.bit")]) == 2


@pytest.mark.parametrize(
    "script, cause",
    [("echo 'ERROR: [Place 30-640] too many LUTs'; exit 1", "too many LUTs"), ("", "left no")],
)
def test_failed_tool_says_why(build, stand_in, script, cause):
    stand_in("vivado", script)
    outcome = build("arty")
    assert outcome.status == 4
    assert cause in outcome.err


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["nexys"], "The boards: arty, arty-pair, cw305, sakura-g"),
        (["ulx3s", "--device", "5F"], "Choose from: LFE5U-12F"),
        (["sakura-g", "--device", "45F"], "no use for --device"),
        (["arty", "--clock-mhz", "26"], "from 0.25 to 25 MHz"),
        (["arty", "--baud", "9600"], "from 115200 to 6250000"),
        (["cw305", "--baud", "1000000"], "no UART"),
        (["arty", "--build-seed", "2"], "no use for --build-seed"),
        (["ulx3s", "--build-seed", "0"], "from 1 to"),
        (["arty", "--clock-mhz", "0"], "from 0.25"),
        (["arty", "--clock-mhz", "nan"], "from 0.25"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(build, tmp_path, arguments, cause):
    outcome = build(*arguments)
    assert outcome.status == 2
    assert cause in outcome.err
    assert not (tmp_path / "out").exists()


def test_a_ulx3s_names_its_fpga_unless_the_owner_does(build, bus):
    def attach(product):
        bus.chips.append(UsbChip(None, UART, f"K{len(bus.chips)}", len(bus.chips)))
        bus.chips[-1].product = product

    def device(*options):
        with without_routing():
            outcome = build("ulx3s", "--json", *options)
        return outcome.err if outcome.status else outcome.json["parts"][0]["device"]

    attach("ULX3S FPGA 12K v3.0.8")
    attach("FT231X USB UART")
    assert device() == "LFE5U-12F-6BG381C"
    attach("ULX3S FPGA 45K v3.0.3")
    assert "different FPGAs (12F, 45F)" in device()
    assert device("--device", "25F") == "LFE5U-25F-6BG381C"


CONTROL, CORE = "posedge $glbnet$clk25$TRELLIS_IO_IN", "posedge $glbnet$master_clock"
KINDS = [(CONTROL, CONTROL), (CORE, CORE), (CONTROL, CORE), (CORE, CONTROL)]


def timed(tmp_path, delays):
    paths = [{"from": a, "to": b, "path": [{"delay": ns}]} for (a, b), ns in zip(KINDS, delays)]
    (tmp_path / "report.json").write_text(json.dumps({"critical_paths": paths}))
    return check_timing(tmp_path / "report.json", FpgaRole.BOTH, BuildTiming(25_000_000, 2))


def test_link_paths_get_half_a_cycle_and_the_core_a_whole_one(tmp_path):
    assert timed(tmp_path, [39, 79, 31, 31])["core to control"] == (31, 32)
    with pytest.raises(TooFastError, match="core to control: 33 ns of 32"):
        timed(tmp_path, [39, 79, 31, 33])
    with pytest.raises(TooFastError, match="core clock") as error:
        timed(tmp_path, [39, 200, 31, 31])
    assert error.value.factor == 2.5


def test_report_without_the_link_paths_is_no_pass(tmp_path):
    with pytest.raises(ToolError, match="Cannot read the report"):
        timed(tmp_path, [10, 10])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "name", ["wiring.md", "build.json", "both/both_top.bit", "crypto/crypto_fpga.v"]
)
def test_a_file_of_the_users_stops_the_build_before_anything_changes(build, tmp_path, name):
    mine = tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")

    outcome = build("sakura-g")

    assert outcome.status == 2 and name in outcome.err
    assert contents(tmp_path / "out") == {mine: b"mine"}


def test_building_again_keeps_what_was_edited_or_made_by_hand(build, tmp_path):
    out = tmp_path / "out"
    build("sakura-g")
    first = contents(out)
    for name in ("crypto/crypto_top.bit", "crypto/crypto_top.ucf", "notes.txt"):
        (out / name).write_text(name)

    assert build("sakura-g").status == 0

    assert contents(out) == first | {
        out / "notes.txt": b"notes.txt",
        out / "earlier-1/crypto/crypto_top.bit": b"crypto/crypto_top.bit",
        out / "earlier-1/crypto/crypto_top.ucf": b"crypto/crypto_top.ucf",
    }
