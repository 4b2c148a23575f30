"""The real boards. Each file here has `BOARDS`: functions that describe one, by name.

A function's parameters are the board's options: `device`, `pins`, or none.
"""

import inspect
import pkgutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from boards.building.board import Board
from protocol.errors import InputError


def known_boards() -> dict[str, Callable[..., Board]]:
    return {
        name: describe
        for module in pkgutil.iter_modules(__path__)
        for name, describe in import_module(f"{__name__}.{module.name}").BOARDS.items()
    }


def find_board(name: str, device: str | None = None, pins: Path | None = None) -> Board:
    known = known_boards()
    describe = known.get(name.strip().lower().replace("_", "-"))
    if describe is None:
        raise InputError(f"Unknown board {name!r}. The boards: {', '.join(known)}.")
    given = {key: value for key, value in {"device": device, "pins": pins}.items() if value}
    for option in given.keys() - inspect.signature(describe).parameters.keys():
        raise InputError(f"The board {name} has no use for --{option}.")
    return describe(**given)
