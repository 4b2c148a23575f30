"""Programming a board, and confirming that the new design runs."""

import time
from contextlib import closing
from pathlib import Path

from boards.building.manifest import BuildManifest, FpgaRole, Part
from boards.tools.run import ToolMissingError
from host.driver.device import Device, NoAnswerError
from host.driver.programmers import Programmer, choose_programmer, uses_impact, write_impact_script
from host.transports import open_transport
from host.transports.discovery import find_port
from host.transports.rates import with_rate
from host.transports.transport import Transport
from protocol.errors import BoardError, InputError, ToolError

# Programming takes the serial driver off the chip, and its device needs a moment to come back.
REAPPEAR_S = 5


def load(
    folder: Path,
    port: str | None = None,
    fpga: FpgaRole | None = None,
    cable: str | None = None,
    programmer: str | None = None,
) -> str:
    """Load one FPGA of a build until the next power cycle, and say what was confirmed.

    port       : The control FPGA's; by default the only board attached.
    fpga       : Which of two.
    cable      : openFPGALoader's name for a JTAG cable. Without it, a board that has no
                 programmer of its own is loaded by iMPACT.
    programmer : The serial number of the cable or board that programs, if not the port's.
    """
    manifest = BuildManifest.read(folder)
    part = _choose_part(manifest, fpga)
    bitstream = (folder / part.bitstream).absolute()
    if not bitstream.is_file():
        raise ToolError(f"There is no {bitstream} yet: {part.to_do or 'run `checker build`'}.")
    # Written first, since the board and ISE may be at another machine.
    script = write_impact_script(bitstream) if uses_impact(part.loader, cable) else None
    port = with_rate(real_port(port, manifest.usb_channel), manifest.baud)
    try:
        program = choose_programmer(part.role, part.loader, port, cable, programmer)
    except ToolMissingError as error:
        if script is None:
            raise
        advice = f"Or run `impact -batch {script.name}` in {script.parent} where ISE is."
        raise ToolMissingError(f"{error} {advice}") from None
    try:
        return load_part(manifest, part.role, bitstream, port, program)
    except NoAnswerError:
        # Only a board of its own has its own programmer, and two are loaded before they are joined.
        if part.role is not FpgaRole.CRYPTO or part.loader is None:
            raise
        return (
            "The crypto FPGA is loaded, but not confirmed: it does not answer over the link. "
            "Join the boards as wiring.md lists, and then run `checker doctor`."
        )


def real_port(port: str | None, usb_channel: int) -> str:
    """By default the only board attached."""
    if port == "sim":
        raise InputError("The simulated board needs no loading. Give a real board's --port.")
    return port or find_port(f"usb/{usb_channel}").port


def load_part(
    manifest: BuildManifest, role: FpgaRole, bitstream: Path, port: str, program: Programmer
) -> str:
    # A board that someone is measuring with must not be loaded.
    open_transport(port).close()
    program(bitstream)
    with closing(_reopen(port)) as transport:
        return confirm(manifest, Device(transport), role)


def confirm(manifest: BuildManifest, device: Device, loaded: FpgaRole) -> str:
    """Check that the board runs what was built, as far as it can once `loaded` is."""
    board = device.info()
    wanted, found = (
        f"{name} at {clock_hz / 1e6:g} MHz"
        for name, clock_hz in ((manifest.board, manifest.clock_hz), (board.name, board.clock_hz))
    )
    if found != wanted:
        raise BoardError(
            f"Expected the control design for {wanted}, but the board runs the one for {found}. "
            "Load this build's control FPGA, and check the --port."
        )
    if loaded is FpgaRole.CONTROL:
        return f"The control FPGA runs: {found}. Now load the crypto FPGA."
    descriptor = device.descriptor()
    if descriptor.design_hash != manifest.design_hash:
        raise BoardError(
            f"Loading did not take: expected {manifest.core}, design {manifest.design_hash}, but "
            f"the crypto FPGA runs {descriptor.core}, design {descriptor.design_hash}."
        )
    return f"{found} runs {descriptor.core}, design {descriptor.design_hash}, {manifest.link} link."


def _choose_part(manifest: BuildManifest, fpga: FpgaRole | None) -> Part:
    if len(manifest.parts) == 1:
        return manifest.parts[0]
    for part in manifest.parts:
        if part.role is fpga:
            return part
    raise InputError(
        f"{manifest.board} has two FPGAs. Load `--fpga control` first, then `--fpga crypto`."
    )


def _reopen(port: str) -> Transport:
    deadline = time.monotonic() + REAPPEAR_S
    while True:
        try:
            return open_transport(port)
        except BoardError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
