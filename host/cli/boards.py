"""`checker build`, `load`, `ports`, `serve` and `doctor`."""

import sys
import threading
from contextlib import closing, suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from boards.building.manifest import BuildManifest, FpgaRole
from boards.cores import find_core
from host.cli.board_options import (
    BOARD_HELP,
    BaudOption,
    BuildSeedOption,
    CableOption,
    ClockMhzOption,
    DeviceOption,
    PinsOption,
    ProgrammerOption,
    port_at,
)
from host.cli.options import CoreArgument, ForceOption, JsonOption, PortOption
from host.cli.output import print_json, print_table
from protocol import ftdi
from protocol.link import Link

BuiltLink = Annotated[
    Link | None, Option(case_sensitive=False, help="By default classic, or a user's core's own.")
]


class ChipName(StrEnum):
    FT2232H = "ft2232h"
    FT2232D = "ft2232d"
    UART = "uart"
    BL616 = "bl616"


def build(
    core: CoreArgument,
    board: Annotated[str, Option(help=BOARD_HELP)],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to fill.")],
    link: BuiltLink = None,
    clock_mhz: ClockMhzOption = None,
    device: DeviceOption = None,
    pins: PinsOption = None,
    baud: BaudOption = None,
    build_seed: BuildSeedOption = None,
    json: JsonOption = False,
) -> None:
    """Build bitstreams for a board, or projects if its vendor's tool is not here."""
    from boards.building.build import build as build_for_board
    from boards.building.pin_file import PinsNeededError
    from boards.hardware import find_board
    from host.on_board.fitted import fitted_device

    spec = find_core(core)
    try:
        described = find_board(board, device, pins, baud, build_seed)
    except PinsNeededError as error:
        if not json:
            print(error.template)
        raise
    if device is None and (device := fitted_device(described)):
        print(f"The attached board names its FPGA: {device}.", file=sys.stderr)
        described = find_board(board, device, pins, baud, build_seed)
    manifest = build_for_board(
        spec, described, out, link, clock_mhz, partial(print, file=sys.stderr)
    )
    if json:
        print_json(manifest.to_json())
    else:
        print("\n".join(_describe(manifest, out)))


def load(
    folder: Annotated[Path, Argument(metavar="DIR", help="What `checker build` filled.")],
    port: Annotated[
        str | None, Option(help="The control FPGA's port. By default the only board attached.")
    ] = None,
    fpga: Annotated[
        FpgaRole | None, Option(case_sensitive=False, help="Of two: control first, then crypto.")
    ] = None,
    cable: CableOption = None,
    programmer: ProgrammerOption = None,
    json: JsonOption = False,
) -> None:
    """Program a board, and confirm that the new design runs."""
    from host.driver.load import load as load_board

    confirmed = load_board(folder, port, fpga, cable, programmer)
    if json:
        print_json({"confirmed": confirmed})
    else:
        print(confirmed)


def ports(
    udev_rules: Annotated[
        bool, Option("--udev-rules", help="Print the rules that give access on Linux.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """List all on USB that could be a board."""
    from host.transports import attached_ports
    from host.transports.errors import UDEV_RULES

    if udev_rules:
        print(UDEV_RULES, end="")
        return
    found = attached_ports()
    if json:
        print_json([each.to_json() for each in found])
    elif found:
        rows = [[each.port, each.device, each.usb_path, each.description] for each in found]
        note = "\n".join(dict.fromkeys(each.remark for each in found if each.remark))
        print_table(["Port", "Serial device", "USB path", "Product"], rows, note=note)
    else:
        print("No FTDI chip or CW305 is attached. The port `sim` needs none.")


def serve(
    core: CoreArgument,
    link: BuiltLink = None,
    chip: Annotated[
        ChipName, Option(case_sensitive=False, help="The simulated USB chip.")
    ] = ChipName.FT2232H,
) -> None:
    """Put the simulated board on a pseudo-terminal, until Ctrl-C. Its path is printed first."""
    from boards.simulation.board import SimulatedBoard, Simulation
    from boards.simulation.serve import Server

    spec = find_core(core)
    simulation = Simulation(chip=getattr(ftdi, chip.name))
    with closing(SimulatedBoard.with_core(spec, link or spec.default_link, simulation)) as board:
        server = Server(board)
        with suppress(KeyboardInterrupt):
            print(server.path, flush=True)
            print(f"Serving {spec.name}. Use it with --port {server.path}", file=sys.stderr)
            server.run(threading.Event())


def doctor(
    port: PortOption = "sim",
    baud: BaudOption = None,
    report: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also hash on the board, and write a report to send to us."),
    ] = None,
    force: ForceOption = False,
    json: JsonOption = False,
) -> None:
    """Check the tools, permissions, the USB link, the clock and each wire of the link."""
    from boards.tools.own_files import require_free, write_files
    from host.doctor import Health, examine
    from host.hardware_report import hardware_report
    from host.transports.transcript import Transcript

    if report:
        # A file that is in the way is refused before the checks, not after them.
        require_free(report, "hardware report", force)
    findings, port, transcript = [], port_at(port, baud), Transcript()
    for finding in examine(port, hashes=report is not None, transcript=transcript):
        findings.append(finding)
        if not json:
            print(f"{finding.verdict:<7}{finding.check:<16}{finding.detail}", flush=True)
    if report:
        text = hardware_report(port, findings, transcript)
        write_files({report: text.encode()}, [report] if force else [], kind="hardware report")
        print(f"Wrote {report}. Read it, and please send it to the project.", file=sys.stderr)
    if json:
        print_json([finding.to_json() for finding in findings])
    for finding in findings:
        if finding.verdict is Health.FAILED:
            raise Exit(finding.exit_status)


def _describe(manifest: BuildManifest, folder: Path) -> list[str]:
    lines = [
        f"{manifest.core}, design {manifest.design_hash}, {manifest.link} link, "
        f"for {manifest.board} at {manifest.clock_hz / 1e6:g} MHz"
    ]
    for part in manifest.parts:
        if part.to_do:
            lines.append(f"{folder / part.role}: a project, not built yet; {part.to_do}")
            continue
        size = f", {part.luts} LUTs" if part.luts else ""
        timing = "meets timing" if part.is_timed else "timing not verified"
        lines.append(f"{folder / part.bitstream}: {part.device}{size}, {timing}")
        paths = (part.paths or {}).items()
        lines += [f"  {name}: {delay} ns of {limit}" for name, (delay, limit) in paths]
    return lines
