"""The real boards. Each file here has `BOARDS`: functions that describe one, by name.

A function's parameters are the board's options: `device`, `pins`, or none.
"""

import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from boards.building.board import Board
from boards.tools.synthesis.target import MAX_SEED
from control_fpga.phys.uart import MIN_CYCLES_PER_BIT
from protocol.errors import InputError
from protocol.ftdi import MIN_BAUD, UartTiming


def known_boards() -> dict[str, Callable[..., Board]]:
    return {
        name: describe
        for module in pkgutil.iter_modules(__path__)
        for name, describe in import_module(f"{__name__}.{module.name}").BOARDS.items()
    }


def find_board(
    name: str,
    device: str | None = None,
    pins: Path | None = None,
    baud: int | None = None,
    seed: int | None = None,
) -> Board:
    known = known_boards()
    describe = known.get(name.strip().lower().replace("_", "-"))
    if describe is None:
        raise InputError(f"Unknown board {name!r}. The boards: {', '.join(known)}.")
    given = {key: value for key, value in {"device": device, "pins": pins}.items() if value}
    if unknown := given.keys() - inspect.signature(describe).parameters.keys():
        raise InputError(f"The board {name} has no use for --{min(unknown)}.")
    board = describe(**given)
    if baud is not None:
        if not isinstance(board.chip, UartTiming):
            raise InputError(f"The board {name} has no UART, and so no use for --baud.")
        highest = board.sys_hz // MIN_CYCLES_PER_BIT
        if not MIN_BAUD <= baud <= highest:
            raise InputError(f"This board's --baud can be from {MIN_BAUD} to {highest}.")
        board = replace(board, chip=board.chip._replace(baud=baud))
    if seed is not None:
        if not all(fpga.flow.takes_seed for fpga in board.fpgas.values()):
            raise InputError(f"The tools of the board {name} have no use for --build-seed.")
        if not 1 <= seed <= MAX_SEED:
            raise InputError(f"--build-seed must be from 1 to {MAX_SEED}.")
        board = replace(board, seed=seed)
    return board
