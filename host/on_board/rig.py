"""A board as the user names it: which one, where it is, and how to build for it and load it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_STORED = ("board", "device", "pins", "clock_mhz", "cable", "programmer", "baud", "build_seed")


@dataclass(frozen=True)
class Rig:
    """Stands wherever a port does, and has each core built and loaded before it is measured.

    port        : By default the only board attached.
    restart     : Measure everything again, and not just what an interrupted run left undone.
    on_progress : Told of each step, in a sentence.

    The other fields are the options of `checker build` and `checker load`.
    """

    board: str
    port: str | None = None
    device: str | None = None
    pins: str | Path | None = None
    clock_mhz: float | None = None
    cable: str | None = None
    programmer: str | None = None
    restart: bool = False
    on_progress: Callable[[str], object] | None = field(default=None, compare=False, repr=False)
    baud: int | None = None
    build_seed: int | None = None

    def say(self, text: str) -> None:
        if self.on_progress:
            self.on_progress(text)

    def to_json(self) -> dict[str, Any]:
        """The arguments, but for the port, that make this rig again."""
        given = vars(self) | {"pins": self.pins and str(Path(self.pins).absolute())}
        return {name: given[name] for name in _STORED if given[name] is not None}


# Where cores are measured: `sim`, the port of a board that is loaded already, or a rig.
Place = str | Rig
