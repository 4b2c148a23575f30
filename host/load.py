"""Programming a board with openFPGALoader, and confirming that the new design runs."""

import time
from contextlib import closing
from pathlib import Path

from boards.building.manifest import Manifest, Part, Role
from boards.tools import find_tool, run_tool
from host.device import Device
from host.session import Transport
from host.transports import Attached, attached_ports, open_transport
from host.transports.discovery import find_port, is_usb_name
from protocol.errors import BoardError, InputError, ToolError

LOAD_TIMEOUT_S = 600
# Programming takes the serial driver off the chip, and its device needs a moment to come back.
REAPPEAR_S = 5


def find_loader() -> str:
    return find_tool("openFPGALoader", "`checker load` needs it: `apt install openfpgaloader`.")


def load(
    folder: Path,
    port: str | None = None,
    fpga: Role | None = None,
    cable: str | None = None,
    programmer: str | None = None,
) -> str:
    """Load one FPGA of a build until the next power cycle, and say what was confirmed.

    port       : The control FPGA's; by default the only board attached.
    fpga       : Which of two.
    cable      : openFPGALoader's name for a JTAG cable, if the board has no programmer.
    programmer : The serial number of the cable or board that programs, if not the port's.
    """
    manifest = Manifest.read(folder)
    part = _choose_part(manifest, fpga)
    bitstream = (folder / part.role.bitstream).absolute()
    if not bitstream.is_file():
        raise ToolError(f"There is no {bitstream} yet: {part.to_do or 'run `checker build`'}.")
    if port == "sim":
        raise InputError("The simulated board needs no loading. Give a real board's --port.")
    loader = find_loader()
    port = port or find_port(f"usb/{manifest.usb_channel}").port
    options = _programmer_options(part, port, cable, programmer)
    # A board that someone is measuring with must not be loaded.
    open_transport(port).close()
    run_tool([loader, *options, "--write-sram", bitstream], folder, LOAD_TIMEOUT_S)
    with closing(_reopen(port)) as transport:
        return confirm(manifest, Device(transport), part.role)


def confirm(manifest: Manifest, device: Device, loaded: Role) -> str:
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
    if loaded is Role.CONTROL:
        return f"The control FPGA runs: {found}. Now load the crypto FPGA."
    descriptor = device.descriptor()
    if descriptor.design_hash != manifest.design_hash:
        raise BoardError(
            f"Loading did not take: expected {manifest.core}, design {manifest.design_hash}, but "
            f"the crypto FPGA runs {descriptor.core}, design {descriptor.design_hash}."
        )
    return f"{found} runs {descriptor.core}, design {descriptor.design_hash}, {manifest.link} link."


def _choose_part(manifest: Manifest, fpga: Role | None) -> Part:
    if len(manifest.parts) == 1:
        return manifest.parts[0]
    for part in manifest.parts:
        if part.role is fpga:
            return part
    raise InputError(
        f"{manifest.board} has two FPGAs. Load `--fpga control` first, then `--fpga crypto`."
    )


def _programmer_options(part: Part, port: str, cable: str | None, serial: str | None) -> list[str]:
    """openFPGALoader takes the first programmer that it finds, so it must never have a choice."""
    if cable:
        return [f"--cable={cable}", *([f"--ftdi-serial={serial}"] if serial else [])]
    if part.loader is None:
        raise InputError(
            f"This board has no programmer. Put a JTAG cable on the {part.role} FPGA's header, "
            "and name it with --cable; `openFPGALoader --list-cables` has the names."
        )
    options = [f"--board={part.loader}"]
    if serial:
        return [*options, f"--ftdi-serial={serial}"]
    attached = attached_ports()
    ours = _chip_behind(port, attached)
    chips = {each.usb_path: each for each in attached}
    if part.role is Role.CRYPTO:
        # The second board of a pair: any chip but the port's.
        candidates = [each for path, each in chips.items() if ours and path != ours.usb_path]
    elif len(chips) < 2:
        return options
    else:
        candidates = [ours] if ours else []
    if (
        len(candidates) != 1
        or not candidates[0].serial_number
        or candidates[0].shares_serial_number
    ):
        names = ", ".join(each.port for each in chips.values()) or "none"
        raise InputError(
            f"Cannot tell which board is the {part.role} FPGA's. Give its serial number with "
            f"--programmer, or unplug the others. Attached: {names}."
        )
    return [*options, f"--ftdi-serial={candidates[0].serial_number}"]


def _chip_behind(port: str, attached: list[Attached]) -> Attached | None:
    if is_usb_name(port):
        return find_port(port)
    device = Path(port).resolve()
    return next((each for each in attached if each.device and Path(each.device) == device), None)


def _reopen(port: str) -> Transport:
    deadline = time.monotonic() + REAPPEAR_S
    while True:
        try:
            return open_transport(port)
        except BoardError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
