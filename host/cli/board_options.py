"""The options that name a real board, for `build`, `load` and every command that measures."""

import inspect
import sys
from collections.abc import Iterable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from host.cli.options import Command, with_parameters
from host.on_board import BoardCheck, Place, Rig
from protocol.errors import BoardError, InputError

BOARD_HELP = "ulx3s, arty, sakura-g, ...; a wrong name lists them all."

DeviceOption = Annotated[str | None, Option(help="The FPGA fitted, like 45F or 100T.")]
PinsOption = Annotated[Path | None, Option(metavar="FILE", help="SASEBO-GII's pin file.")]
ClockMhzOption = Annotated[
    float | None, Option(help="The core's clock on the board, at most. By default one it meets.")
]
BaudOption = Annotated[int | None, Option(help="The rate of the board's UART. By default its own.")]
BuildSeedOption = Annotated[
    int | None, Option(help="Place and route otherwise, if a bitstream is suspect.")
]
CableOption = Annotated[str | None, Option(help="openFPGALoader's name for a JTAG cable.")]
ProgrammerOption = Annotated[
    str | None, Option(metavar="SERIAL", help="The cable or board that programs.")
]


def _place(
    port: Annotated[
        str | None,
        Option(
            help="A serial device, usb:NAME/N or an ftdi:// URL. By default sim, or with --board "
            "the only board attached."
        ),
    ] = None,
    board: Annotated[
        str | None, Option(help=f"Build and load each core in turn: {BOARD_HELP}")
    ] = None,
    device: DeviceOption = None,
    pins: PinsOption = None,
    clock_mhz: ClockMhzOption = None,
    cable: CableOption = None,
    programmer: ProgrammerOption = None,
    baud: BaudOption = None,
    build_seed: BuildSeedOption = None,
    restart: Annotated[
        bool, Option("--restart", help="Do not go on from an interrupted run on the board.")
    ] = False,
) -> Place:
    building: dict[str, Any] = {
        "device": device,
        "pins": pins,
        "clock_mhz": clock_mhz,
        "cable": cable,
        "programmer": programmer,
        "build_seed": build_seed,
    }
    if board is not None:
        say = partial(print, file=sys.stderr)
        return Rig(board, port, baud=baud, restart=restart, on_progress=say, **building)
    if restart or any(each is not None for each in building.values()):
        raise InputError(
            "--device, --pins, --clock-mhz, --cable, --programmer, --build-seed and --restart go "
            "with --board. The clock for times is --clock."
        )
    return port_at("sim" if port is None else port, baud)


def port_at(port: str, baud: int | None) -> str:
    """A port's name, with what `--baud` says."""
    if baud is None:
        return port
    if port == "sim":
        raise InputError("--baud goes with --board, or with a real board's --port.")
    from host.transports.rates import with_rate

    return with_rate(port, baud)


def require_equal_counts(checks: Iterable[tuple[str, BoardCheck]]) -> None:
    """For each core's name and check, after the results are printed: a script must notice too."""
    if lines := [f"{core}: {check}" for core, check in checks if check.differing]:
        raise BoardError("\n".join([*lines, "`checker doctor` tests the clock and the wires."]))


def with_place(command: Command) -> Command:
    """Give a subcommand the options of `_place` where it has the parameter `place`."""
    options = inspect.signature(_place).parameters
    parameters = [
        each
        for name, own in inspect.signature(command, eval_str=True).parameters.items()
        for each in (options.values() if name == "place" else [own])
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        command(place=_place(**{name: given.pop(name) for name in options}), **given)

    return with_parameters(run, parameters)
