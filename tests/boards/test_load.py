"""`checker load`, with a stand-in for openFPGALoader and a simulated board that runs sha256."""

import re
from contextlib import closing

import pytest

from boards.building.manifest import BuildManifest, FpgaRole, Part
from boards.cores import find_core
from boards.design_hash import expected_design_hash
from host.driver.device import Device, NoAnswerError
from host.driver.programmers import loader_command
from host.transports import open_transport
from protocol.ftdi import FT2232H, UART
from protocol.link import Link
from tests.usb.rig import simulated_board
from tests.usb.usb_device import UsbChip


@pytest.fixture
def load(cli, tmp_path, stand_in, bus):
    """Load a build. `.calls` of the function is what the programmer was asked."""
    log = tmp_path / "calls"
    log.touch()
    stand_in("openFPGALoader", f'echo "$@" >> "{log}"')
    bus.chips.append(UsbChip(simulated_board(), FT2232H, "NEAR"))

    def run(*options, core="sha256", roles=(FpgaRole.BOTH,), loader="ulx3s", mhz=24, suffix=".bit"):
        spec, folder = find_core(core), tmp_path / "out"
        parts = [Part(role, "part", loader, suffix=suffix) for role in roles]
        for part in parts:
            (folder / part.role).mkdir(parents=True, exist_ok=True)
            (folder / part.bitstream).touch()
        design = expected_design_hash(spec, Link.CLASSIC)
        manifest = BuildManifest("sim", spec.name, "classic", design, mhz * 10**6, 1, parts)
        (folder / "build.json").write_bytes(manifest.encode())
        return cli("load", folder, *options)

    run.calls = lambda: log.read_text().replace(f"{tmp_path}/out/", "").splitlines()
    return run


PAIR = (FpgaRole.CRYPTO, FpgaRole.CONTROL)


def test_only_board_is_programmed_and_confirmed(load):
    outcome = load()
    assert outcome.status == 0
    assert "runs sha256:basic" in outcome.out
    assert load.calls() == ["--board=ulx3s --write-sram both/both_top.bit"]


def test_a_gowin_bitstream_goes_by_its_own_name(load):
    assert load(loader="tangnano20k", suffix=".fs").status == 0
    [call] = load.calls()
    assert re.fullmatch("--board=tang(nano|primer)20k --write-sram both/both_top.fs", call)


def test_names_that_the_loader_lacks_are_refused(load):
    assert "does not know the board abacus" in load(loader="abacus").err
    assert "digilent_hs2" in load("--cable", "string").err
    assert load.calls() == []


def test_wrapper_that_lists_nothing_gets_the_boards_own_name(tmp_path, monkeypatch):
    wrapper = tmp_path / "openFPGALoader"
    wrapper.write_text("#!/bin/sh\n")
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert loader_command("ulx3s", None) == [str(wrapper), "--board=ulx3s"]


def test_bridge_with_the_broken_firmware_is_named(load, bus, cli):
    bus.chips[0].serial_number = "2024122312"
    outcome = load(loader="tangnano20k", suffix=".fs")
    assert outcome.status == 3 and "firmware 2024122312" in outcome.err and load.calls() == []
    assert "firmware" in cli("ports", "--json").json[0]["problem"]


def test_old_design_that_stays_is_named(load):
    outcome = load(core="sha512")
    assert outcome.status == 3
    assert "expected sha512:basic" in outcome.err and "runs sha256:basic" in outcome.err


def test_control_fpga_of_another_build_is_named(load):
    outcome = load("--fpga", "crypto", "--cable", "ft232", roles=PAIR, mhz=6)
    assert outcome.status == 3
    assert "6 MHz" in outcome.err and "24 MHz" in outcome.err


def test_failed_programmer_says_why(load, stand_in):
    stand_in("openFPGALoader", "echo 'JTAG init failed with: Error, no device'; exit 1")
    outcome = load()
    assert outcome.status == 4
    assert "JTAG init failed" in outcome.err


def test_each_board_of_a_pair_gets_its_own_bitstream(load, bus):
    bus.chips.append(UsbChip(None, UART, "FAR", hub_port=2))
    assert "Choose one of" in load().err
    assert "two FPGAs" in load("--port", "usb:NEAR/1", roles=PAIR).err
    assert load.calls() == []
    for fpga in ("control", "crypto"):
        assert load("--port", "usb:NEAR/1", "--fpga", fpga, roles=PAIR).status == 0
    assert load.calls() == [
        "--board=ulx3s --ftdi-serial=NEAR --write-sram control/control_top.bit",
        "--board=ulx3s --ftdi-serial=FAR --write-sram crypto/crypto_top.bit",
    ]
    bus.chips.append(UsbChip(None, UART, "THIRD", hub_port=3))
    assert "--programmer" in load("--port", "usb:NEAR/1", "--fpga", "crypto", roles=PAIR).err
    assert len(load.calls()) == 2


def test_pair_that_is_not_joined_yet_is_loaded_and_not_confirmed(load, bus, monkeypatch):
    def silence(device):
        raise NoAnswerError("The crypto FPGA does not answer.")

    monkeypatch.setattr(Device, "descriptor", silence)
    assert load().status == 3
    assert load("--fpga", "crypto", "--cable", "ft232", roles=PAIR, loader=None).status == 3
    bus.chips.append(UsbChip(None, UART, "FAR", hub_port=2))
    outcome = load("--port", "usb:NEAR/1", "--fpga", "crypto", roles=PAIR)
    assert outcome.status == 0 and "not confirmed" in outcome.out


def test_board_without_a_programmer_takes_a_cable(load, bus):
    assert load("--fpga", "control", "--cable", "digilent_hs2", roles=PAIR, loader=None).status == 0
    bus.chips.append(UsbChip(None, UART, "CABLE", hub_port=2))
    load("--port", "usb:NEAR/1", "--fpga", "crypto", "--cable", "ft232", roles=PAIR, loader=None)
    assert load.calls() == [
        "--cable=digilent_hs2 --write-sram control/control_top.bit",
        "--cable=ft232 --ftdi-serial=CABLE --write-sram crypto/crypto_top.bit",
    ]


def test_without_a_cable_impact_loads_it(load, stand_in, tmp_path):
    script = tmp_path / "out/crypto/load.impact"
    missing = load("--fpga", "crypto", roles=PAIR, loader=None)
    assert missing.status == 4
    assert "--cable" in missing.err and "impact -batch load.impact" in missing.err
    assert 'assignFile -p 1 -file "crypto_top.bit"\nprogram -p 1\n' in script.read_text()

    script.write_text(script.read_text().replace("-p 1", "-p 2"))
    stand_in("impact", f'test -e crypto_top.bit && cat "$2" >> "{tmp_path}/calls"')
    assert "runs sha256:basic" in load("--fpga", "crypto", roles=PAIR, loader=None).out
    assert "program -p 2" in load.calls()

    stand_in("impact", "echo 'ERROR:iMPACT - no cable was found'")
    failed = load("--fpga", "crypto", roles=PAIR, loader=None)
    assert failed.status == 4 and "no cable was found" in failed.err


def test_board_in_use_is_not_programmed(load):
    with closing(open_transport("usb/1")):
        assert "in use" in load().err
    assert load.calls() == []


def test_unfinished_builds_are_refused(cli, tmp_path, stand_in):
    assert "not a finished build" in cli("load", tmp_path).err
    cli("build", "sha256", "--board", "arty", "--out", tmp_path)
    assert "with Vivado" in cli("load", tmp_path).err
    (tmp_path / "build.json").write_text("{")
    assert "damaged" in cli("load", tmp_path).err
