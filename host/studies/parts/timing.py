"""The clock of each measured design in a report, and what to say when it has none."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from crypto_fpga.keying import Keying
from host.measurement import Setup
from host.results.names import Name
from host.results.store import Json
from host.studies.clocks import DEFAULT_TARGET, Clock, choose_clocks, clock_target
from host.studies.rows import DesignOrigin
from host.synthesis import Synthesis
from protocol.link import WIRED_LINKS


class Counted(Protocol):
    """A design whose cycles were counted."""

    request: Json
    setup: Setup
    origin: DesignOrigin
    name: Name


@dataclass(frozen=True)
class ClockedCore:
    """`label` adds the board to the design's name if there are several.

    `fmax` is the design's own on `target`, whichever `clock` its times use.
    """

    measured: Counted
    label: str
    clock: Clock
    target: str
    fmax: Clock


def timings(
    measured: Sequence[Counted], clock: str | None, timed: Sequence[Synthesis]
) -> list[ClockedCore]:
    """`timed` are searched for an Fmax, before the shipped results."""
    setups, target = [each.setup for each in measured], clock_target(clock) or DEFAULT_TARGET
    clocks, fmaxes = (choose_clocks(setups, each, timed) for each in (clock, target))
    boards = {(each.board, each.source) for each in setups if each.link in WIRED_LINKS}

    def label(each: Counted) -> str:
        board = each.setup.board
        if sum(name == board for name, _ in boards) > 1:
            board += f" {each.setup.source}"
        if len(boards) > 1 and each.setup.link in WIRED_LINKS:
            return f"{each.name.label} ({board})"
        return each.name.label

    return [
        ClockedCore(each, label(each), its_clock, target, fmax)
        for each, its_clock, fmax in zip(measured, clocks, fmaxes)
    ]


def timing_note(timings: Sequence[ClockedCore]) -> str:
    """How to get the times that are missing, and which rest on a clock that is out of reach."""
    missing: dict[str, dict[str, None]] = defaultdict(dict)
    too_fast: dict[str, None] = {}
    for each in timings:
        found, mhz, fmax = each.measured, each.clock.mhz, each.fmax.mhz
        if not mhz and found.name.is_current:
            options = f"--scope {found.origin.scope}"
            if found.origin.scope == "link":
                options += f" --link {found.setup.link}"
            if each.target != DEFAULT_TARGET:
                options += f" --target {each.target}"
            # An Fmax needs no key, and a note is shown to others.
            core = Keying.split_off(found.request["core"])[0]
            missing[options][core.removesuffix(":basic")] = None
        elif mhz and fmax and mhz > fmax and found.setup.source == "simulated":
            too_fast[f"{each.label} ({found.setup.link}) reaches only {fmax:.1f} MHz"] = None
    note = ""
    if not all(each.clock.mhz for each in timings):
        commands = (f"run `checker synth {shlex.join(c)} {how}`" for how, c in missing.items())
        ways = ", or ".join(filter(None, [" and ".join(commands), "give --clock MHZ"]))
        note += f" A time needs the Fmax of the very design that was measured: {ways}."
    if any(each.clock.name.endswith(" board") and each.clock.mhz for each in timings):
        note += " The board's clock is fixed, and is not the Fmax that a core can reach."
    if too_fast:
        note += f" On {timings[0].target}, {'; '.join(too_fast)}."
    return note
