"""The clock that turns a core's cycles into time. It is always named."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from boards.tools.synthesis.targets import TARGETS
from host.measurement import Setup
from host.synthesis import Synthesis, shipped
from protocol.errors import InputError
from protocol.link import WIRED_LINKS

BOARD = "board"
DEFAULT_TARGET = "ecp5"
MAX_CLOCK_MHZ = 100_000


class Clock(NamedTuple):
    """`mhz` is `None` for a design without an Fmax on the chosen target."""

    mhz: float | None
    name: str

    @property
    def is_fmax(self) -> bool:
        return "Fmax" in self.name

    @property
    def title(self) -> str:
        """For a note on several designs, each of which may have another Fmax."""
        return self.name if self.is_fmax or not self.mhz else f"{self.mhz:g} MHz ({self.name})"


def is_of(synthesis: Synthesis, setup: Setup) -> bool:
    """Whether it is of the very design that was measured: the same Verilog, on the same link."""
    link = setup.link if setup.link in WIRED_LINKS else None
    return (synthesis.design_hash, synthesis.link) == (setup.design_hash, link)


def check_clock(choice: str | None) -> None:
    choose_clocks([], choice, [])


def clock_target(choice: str | None) -> str | None:
    """The target whose Fmax a `--clock` asks for, if it asks for one."""
    name = (choice or DEFAULT_TARGET).strip().lower()
    return name if name in _timed_targets() else None


def choose_clocks(
    setups: Sequence[Setup], choice: str | None, stored: Sequence[Synthesis]
) -> list[Clock]:
    """A clock for each setup, all of one kind so that their times can be compared.

    `choice` is a frequency in MHz, `board`, or a target whose Fmax is stored or shipped. By default
    it is `ecp5`. If none of the designs has an Fmax there, those that ran on a real board have that
    board's clock. A simulated board's clock is no proof that the design would reach it.
    """
    if target := clock_target(choice):
        known = [*shipped(), *stored] if setups else []
        usable = [each for each in known if each.target == target and each.fmax_mhz]
        clocks = [_fmax(setup, target, usable) for setup in setups]
        if choice or any(clock.mhz for clock in clocks):
            return clocks
        return [_board(s) if s.source == BOARD else clock for s, clock in zip(setups, clocks)]
    name = (choice or "").strip().lower()
    if name == BOARD:
        return list(map(_board, setups))
    try:
        mhz = float(name.removesuffix("mhz"))
    except ValueError:
        mhz = math.nan
    if not 0.001 <= mhz <= MAX_CLOCK_MHZ:
        raise InputError(
            f"The clock {choice!r} is not a frequency from 0.001 to {MAX_CLOCK_MHZ} MHz, `board`, "
            f"or a target with timing: {', '.join(_timed_targets())}."
        )
    return [Clock(mhz, "given")] * len(setups)


def _timed_targets() -> list[str]:
    return [target for target in TARGETS if TARGETS[target].method != "mapped"]


def _board(setup: Setup) -> Clock:
    if setup.link not in WIRED_LINKS:
        return Clock(None, "no board")
    return Clock(setup.clock_hz / 1e6, f"{setup.board} board")


def _fmax(setup: Setup, target: str, usable: Sequence[Synthesis]) -> Clock:
    found = next((each for each in usable[::-1] if is_of(each, setup)), None)
    if found is None:
        return Clock(None, f"no {target} Fmax")
    name = f"{found.technology} {found.source} Fmax ({setup.link})"
    return Clock(found.fmax_mhz, name)
