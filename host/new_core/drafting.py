"""From a project to ever better texts of its manifest, the likeliest trials first."""

import heapq
import math
import os
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from boards.hdl.reader import read_project
from boards.tools.budget import Budget, OverBudgetError
from crypto_fpga.catalog import algorithms, find_algorithm
from crypto_fpga.external.algorithm import load_algorithm
from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.interfaces import INTERFACES
from crypto_fpga.external.interfaces.bus import Bus
from crypto_fpga.external.sources import Project
from crypto_fpga.hash_function import HashFunction
from host.new_core.algorithm_names import likely_algorithms, with_siblings
from host.new_core.constants import named_constants
from host.new_core.manifest_text import as_toml, project_keys
from host.new_core.narrowing import Top
from host.new_core.port_names import proposals
from host.new_core.register_map import bus_variants
from host.new_core.trials import Headway, Search, Trial, passes
from host.new_core.wishes import Wishes
from host.results.context import OnProgress
from protocol.errors import InputError, ToolError

MAX_TOPS = 3
# How much less likely a trial is for the next top, for the next interface, and if a digest has
# spoken against it. The next byte order counts 0.4.
_NEXT_TOP, _NEXT_INTERFACE, _UNLIKELY = 3, 1.5, 6

_COMMENTS = {
    "constants": "No role was found for these inputs.",
    "masks": "Guessed from the ports' names. `checker leakage` counts on it.",
    "reset_between": "Without a reset, it fails a message that follows another.",
}
_PROBLEMS = {
    Headway.FITS: "The ports fit, but the core gave no digest. Check the handshake in [ports] and "
    "[constants], and for a bus [registers] and [steps].",
    Headway.ANSWERS: "The core answers, but no byte order or mode that was tried gives the right "
    "digests. Check [ports] and [constants], and for a bus [registers] and [steps].",
    Headway.PARTLY_RIGHT: "Some digests are right, and others are not.",
}


@dataclass(frozen=True)
class Draft:
    """`problem` is what is left for the user to do, if the vectors do not pass."""

    keys: dict[str, Any]
    text: str
    trials: int
    problem: str | None
    notes: tuple[str, ...] = ()


def drafts(
    tops: list[Top], wishes: Wishes, budget: Budget, on_progress: OnProgress
) -> Iterator[Draft]:
    """Each is better than the one before, and the first comes before any trial.

    The trials end with the `budget`. The share of `on_progress` is what they have used of it.
    """
    return _Drafter(tops[:MAX_TOPS], wishes, budget, on_progress).drafts()


class _Drafter:
    def __init__(self, tops: list[Top], wishes: Wishes, budget: Budget, on_progress: OnProgress):
        self.tops, self.wishes, self.on_progress = tops, wishes, on_progress
        self.budget, self.tried = budget, 0
        self.notes: list[str] = []
        # The least doubtful first. A top stands for all of its trials until it is read.
        self._queue: list[tuple[float, int, Search | Top, Trial | None]] = []
        self._numbers = count()
        self._likely: list[str] = []

    def drafts(self) -> Iterator[Draft]:
        with self.tops[0].reading():
            best = self._first_guess(self._read(self.tops[0], 0))
        headway = Headway.MISFIT
        yield self._failing(*best, Headway.FITS)
        for number, top in enumerate(self.tops[1:], 1):
            self._push(number * _NEXT_TOP, top, None)
        try:
            for search, trial in self._queued_trials():
                reached = self._try(search, trial)
                if reached is Headway.PASSES:
                    yield from self._completed(search, trial)
                    return
                # A part that merely answers says less than its whole does.
                if reached > headway and (search.project is best[0].project or not headway):
                    best, headway = (search, trial), reached
                    yield self._failing(*best, headway)
        except OverBudgetError:
            self.notes.append("The time was up. With --seconds it tries more.")
        yield self._failing(*best, max(headway, Headway.FITS))

    def _queued_trials(self) -> Iterator[tuple[Search, Trial]]:
        while self._queue:
            self.budget.check()
            doubt, _, search, trial = heapq.heappop(self._queue)
            if isinstance(search, Top):
                self._say(f"Reading {search.name}")
                with self.budget.enforced(), suppress(InputError, ToolError):
                    self._read(search, doubt)
                continue
            assert trial
            if search.is_unlikely(trial) and doubt < _UNLIKELY:
                self._push(doubt + _UNLIKELY, search, trial)
            else:
                yield search, trial

    def _say(self, doing: str) -> None:
        left, seconds = self.budget.seconds_left, self.wishes.seconds
        if math.isinf(seconds):
            self.on_progress(0, doing)
        else:
            self.on_progress(1 - left / seconds if left > 0 else 1, doing)

    def _push(self, doubt: float, search: Search | Top, trial: Trial | None) -> None:
        heapq.heappush(self._queue, (doubt, next(self._numbers), search, trial))

    def _read(self, top: Top, doubt: float) -> list[tuple[Search, list[str]]]:
        """Queue the trials of each interface whose ports the top has. Returns all proposals."""
        project = top.project()
        hdl, given = read_project(project), self.wishes.interface
        first, names = _algorithms(project, hdl, self.wishes.algorithm)
        self._likely += names
        source = _own_text(project, hdl)
        constants, searches = named_constants(source), []
        interfaces = [INTERFACES[name] for name in ([given] if given else INTERFACES)]
        for proposal in proposals(hdl, first, interfaces, source):
            order = proposal.interface.byte_order
            if isinstance(proposal.interface, Bus):
                proposal.variants = bus_variants(source, first, proposal.bus_widths(hdl))
                order = "little" if first.sponge_state() else order
            search = Search(project, hdl, proposal, constants, order)
            searches.append((search, names))
            if not proposal.missing:
                for more, trial in search.trials(names):
                    self._push(doubt + more, search, trial)
                doubt += _NEXT_INTERFACE
        return searches

    def _first_guess(self, searches: list[tuple[Search, list[str]]]) -> tuple[Search, Trial]:
        guesses = [(search, next(search.trials(names))[1]) for search, names in searches]
        for search, trial in guesses:
            with suppress(InputError):
                search.spec(search.keys(trial))
                return search, trial
        return guesses[0]

    def _try(self, search: Search, trial: Trial) -> Headway:
        if (spec := search.fresh_spec(trial)) is None:
            return Headway.MISFIT
        self._say(f"Trying {_summary(search, trial)}")
        with self.budget.enforced():
            outcome = search.run(trial, spec, self.budget)
        self.tried += 1
        leads = list(outcome.leads)
        for name in outcome.names:
            if self.wishes.algorithm is None:
                leads.append(trial._replace(algorithm=name))
            elif trial.mode is None:
                self.notes.append(f"The core's digests are those of {name}.")
        for lead in leads:
            self._push(-1, search, lead)
        return outcome.headway

    def _completed(self, search: Search, right: Trial) -> Iterator[Draft]:
        """The trial that passed, then with the reset that it needs, then with its other modes."""
        keys = search.keys(right)
        self.notes = []
        if search.project.top != self.tops[0].name:
            first = self.tops[0].name
            self.notes.append(f"No manifest was found for {first}, the largest top. See --top.")
        yield self._draft(search, keys, None)
        keys = self._stressed(search, keys)
        yield self._draft(search, keys, None)
        if right.mode is None or self.wishes.algorithm:
            return
        try:
            for other in self._other_modes(search, right):
                more = search.keys(other)
                if other.algorithm not in keys["modes"]:
                    keys = more | keys | {"modes": keys["modes"] | more["modes"]}
                    likeliest = (name for name in self._likely if name in keys["modes"])
                    keys["algorithm"] = next(likeliest, right.algorithm)
                    yield self._draft(search, keys, None)
        except OverBudgetError:
            self.notes.append("There was no time to try every mode. With --seconds it tries more.")
            yield self._draft(search, keys, None)

    def _stressed(self, search: Search, keys: dict[str, Any]) -> dict[str, Any]:
        """With the reset that it may need to pass the stress runs too."""
        resets = [] if keys["interface"] == "link" else [keys | {"reset_between": True}]
        try:
            for each in [keys, *resets]:
                self._say("Trying the stress runs")
                with self.budget.enforced():
                    if passes(search.spec(each), self.budget, stress=True):
                        return each
            self.notes.append("It fails the stress runs, and `checker verify` says how.")
        except OverBudgetError:
            self.notes.append("There was no time for the stress runs of `checker verify`.")
        return keys

    def _other_modes(self, search: Search, right: Trial) -> Iterator[Trial]:
        """Those that pass. A constant's name tells a mode's algorithm, or else its digest does."""
        siblings = [each.name for each in with_siblings(algorithms()[right.algorithm])]
        named = {search.named_mode(right.variant, name): name for name in siblings}
        named.pop(None, None)
        every = search.modes(right.variant, right.algorithm)
        # Modes are numbered without gaps, so there is no need to look far past the named ones.
        others = [mode for mode in every if not named or (mode or 0) - 1 in named]
        for mode in dict.fromkeys([*named, *others]):
            self._queue = []
            self._push(0, search, right._replace(algorithm=named.get(mode, siblings[0]), mode=mode))
            while self._queue:
                self.budget.check()
                *_, trial = heapq.heappop(self._queue)
                assert trial
                fits = (trial.variant, trial.order) == (right.variant, right.order)
                is_wanted = fits and trial.algorithm in siblings and mode != right.mode
                if is_wanted and self._try(search, trial) is Headway.PASSES:
                    yield trial

    def _failing(self, search: Search, trial: Trial, headway: Headway) -> Draft:
        keys = search.keys(trial)
        try:
            search.spec(keys)
            problem = _PROBLEMS[headway] if self.tried else "No trial has ended yet."
        except InputError as error:
            problem = str(error).removeprefix(f"{search.project.path}: ")
        if self.wishes.algorithm is None and headway < Headway.PARTLY_RIGHT:
            problem += f"\nThe algorithm {keys['algorithm']} is a guess; give --algorithm."
        return self._draft(search, keys, problem)

    def _draft(self, search: Search, keys: dict[str, Any], problem: str | None) -> Draft:
        with suppress(InputError):
            keys = _shortened(search, keys)
        leading = {key: keys[key] for key in ("algorithm", "interface")}
        keys = leading | project_keys(search.project) | keys
        notes = list(dict.fromkeys(self.notes))
        if random := keys["masks"].get("random"):
            notes.append(f"[masks] gives fresh random bits to {', '.join(random)}.")
        text = (_draft_heading(keys) if problem else "") + as_toml(keys, _COMMENTS)
        return Draft(keys, text, self.tried, problem, tuple(notes))


def _summary(search: Search, trial: Trial) -> str:
    keys = search.keys(trial)
    shown = [f"{key} = {value}" for key, value in keys.items() if not isinstance(value, dict)]
    if trial.mode is not None:
        shown.append(f"mode {trial.mode}")
    if trial.variant:
        shown.append(f"variant {trial.variant + 1}")
    return ", ".join([search.project.top, *shown])


def _draft_heading(keys: dict[str, Any]) -> str:
    # Only the roles' names are wanted, and those are alike for all algorithms.
    every = INTERFACES[keys["interface"]].roles(find_algorithm("sha256"))
    unused = ", ".join(role.name for role in every if role.name not in keys["ports"])
    text = f"A draft: it does not pass the vectors yet. Further roles for [ports]: {unused}."
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ") + "\n"


def _own_text(project: Project, hdl: Hdl) -> str:
    """The Verilog with its includes, and the VHDL as it was written."""
    vhdl = ((project.folder / name).read_text(errors="replace") for _, name in project.vhdl)
    return "\n".join([hdl.text if project.verilog else "", *vhdl])


def _algorithms(project: Project, hdl: Hdl, given: str | None) -> tuple[HashFunction, list[str]]:
    if given and given.lower().endswith(".py"):
        name = Path(os.path.relpath(Path(given).resolve(), project.folder.resolve())).as_posix()
        return load_algorithm(Path(given)), [name]
    if given:
        likely = [find_algorithm(given)]
    else:
        files = [Path(name).name for name in project.sources]
        likely = likely_algorithms(project.top, files, _own_text(project, hdl), hdl.inputs.values())
    return likely[0], [each.name for each in likely]


def _shortened(search: Search, keys: dict[str, Any]) -> dict[str, Any]:
    """Without the lines of [ports] that change nothing."""

    def meaning(keys: dict[str, Any]) -> object:
        user = search.spec(keys).user
        return user and (user.wiring, user.manifest.pads)

    whole = meaning(keys)
    for role in keys["ports"]:
        shorter = keys | {"ports": {k: v for k, v in keys["ports"].items() if k != role}}
        with suppress(InputError):
            if meaning(shorter) == whole:
                keys = shorter
    return keys
