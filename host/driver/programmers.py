"""What puts a bitstream into an FPGA: openFPGALoader, iMPACT, or the CW305's own controller."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from boards.building.manifest import FpgaRole
from boards.tools.own_files import write_files
from boards.tools.run import ToolFailedError, find_tool, run_tool
from host.transports import Attached, attached_ports
from host.transports.discovery import find_port, is_usb_name
from host.transports.rates import split_rate
from protocol import cw305
from protocol.errors import BoardError, InputError, ToolError

LOAD_TIMEOUT_S = 600
_LIST_TIMEOUT_S = 30
IMPACT_SCRIPT = "load.impact"
# For an openFPGALoader that is older than a board: another board with the same cable and pins.
_SAME_DEFINITION = {"tangnano20k": "tangprimer20k"}

# For a header with one FPGA on it. iMPACT refuses a bitstream that is for another part.
_IMPACT_COMMANDS = """\
setMode -bs
setCable -port auto
identify
assignFile -p 1 -file "{bitstream}"
program -p 1
quit
"""

Programmer = Callable[[Path], object]


def find_loader() -> str:
    return find_tool("openFPGALoader", "Loading a board needs it: `apt install openfpgaloader`.")


def find_impact() -> str:
    return find_tool(
        "impact",
        "This board has no programmer of its own. Source ISE's settings64.sh for iMPACT and a "
        "Xilinx cable, or name a cable that openFPGALoader knows with --cable.",
    )


def uses_impact(loader: str | None, cable: str | None) -> bool:
    return loader is None and not cable


def choose_programmer(
    role: FpgaRole, loader: str | None, port: str, cable: str | None, serial: str | None
) -> Programmer:
    """A function that loads a bitstream. A missing tool or an unclear choice is an error here."""
    if uses_impact(loader, cable):
        if serial:
            raise InputError("iMPACT finds its cable itself. Drop --programmer, or add --cable.")
        return partial(_run_impact, find_impact())
    if loader == cw305.LOADER and not cable:
        from host.transports.cw305 import program

        return lambda bitstream: program(port, bitstream.read_bytes())
    if (chip := chip_behind(port)) and chip.firmware_fault:
        raise BoardError(chip.firmware_fault)
    command = loader_command(loader, cable)
    if serial := serial or _find_serial_number(role, port, has_cable=bool(cable)):
        command.append(f"--ftdi-serial={serial}")
    return lambda bitstream: run_tool(
        [*command, "--write-sram", bitstream], bitstream.parent, LOAD_TIMEOUT_S
    )


def loader_command(board: str | None, cable: str | None) -> list[str]:
    """openFPGALoader, with a name that the installed version knows."""
    program = find_loader()
    kind, wanted = ("cable", cable) if cable else ("board", str(board))
    listing = run_tool([program, f"--list-{kind}s"], Path(program).parent, _LIST_TIMEOUT_S)
    known = [line.split()[0] for line in listing.splitlines()[1:] if line.strip()]
    for name in (wanted, _SAME_DEFINITION.get(wanted)):
        # A wrapper script that lists nothing is no evidence against a name.
        if name in known or not known:
            return [program, f"--{kind}={name}"]
    if cable:
        raise InputError(f"openFPGALoader knows no cable {cable!r}. It has: {', '.join(known)}.")
    raise ToolError(f"This openFPGALoader does not know the board {board}. Install a newer one.")


def write_impact_script(bitstream: Path) -> Path:
    """Beside the bitstream. One that the owner has fitted to their cable or chain is kept."""
    script = bitstream.with_name(IMPACT_SCRIPT)
    if not script.exists():
        commands = _IMPACT_COMMANDS.format(bitstream=bitstream.name)
        write_files({script: commands.encode()}, kind="build")
    return script


def chip_behind(port: str) -> Attached | None:
    if is_usb_name(port):
        return find_port(port)
    device = Path(split_rate(port)[0]).resolve()
    return next((e for e in attached_ports() if e.device and Path(e.device) == device), None)


def _run_impact(impact: str, bitstream: Path) -> None:
    script = write_impact_script(bitstream)
    log = run_tool([impact, "-batch", script.name], script.parent, LOAD_TIMEOUT_S)
    # Its exit status alone is not to be relied on.
    if errors := [line for line in log.splitlines() if line.startswith("ERROR")]:
        raise ToolFailedError("\n".join([f"iMPACT failed on {script}:", *errors[:10]]), log)


def _find_serial_number(role: FpgaRole, port: str, has_cable: bool) -> str | None:
    """The programmer's, if need be: openFPGALoader would take the first chip that it finds."""
    chips = list({each.usb_path: each for each in attached_ports() if each.is_ftdi}.values())
    ours = chip_behind(port)
    if has_cable or role is FpgaRole.CRYPTO:
        candidates = [each for each in chips if not ours or each.usb_path != ours.usb_path]
        # Not every cable is made with an FTDI chip.
        if has_cable and not candidates:
            return None
    elif len(chips) < 2:
        return None
    else:
        candidates = [ours] if ours else []
    if len(candidates) == 1:
        [chip] = candidates
        if chip.serial_number and not chip.shares_serial_number:
            return chip.serial_number
    raise InputError(
        f"Cannot tell what programs the {role} FPGA. Give its serial number with --programmer, "
        f"or unplug the others. Attached: {', '.join(each.port for each in chips) or 'none'}."
    )
