"""From a project to the text of its manifest."""

import os
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boards.hdl.files import Files
from boards.hdl.reader import read_project
from boards.hdl.survey import narrowed
from crypto_fpga.catalog import algorithms, find_algorithm
from crypto_fpga.external.algorithm import load_algorithm
from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.interfaces import INTERFACES
from crypto_fpga.external.interfaces.bus import Bus
from crypto_fpga.external.sources import Project
from crypto_fpga.hash_function import HashFunction
from host.new_core.algorithm_names import likely_algorithms, with_siblings
from host.new_core.manifest_text import as_toml, project_keys
from host.new_core.port_names import proposals
from host.new_core.register_map import bus_variants
from host.new_core.trials import Search, Trial, passes
from protocol.errors import InputError, ToolError

MAX_TOPS = 3
MAX_TRIALS = 40


@dataclass(frozen=True)
class Draft:
    """`problem` is what is left for the user to do, if the vectors do not pass."""

    keys: dict[str, Any]
    text: str
    trials: int
    problem: str | None


class _OutOfTrials(Exception):
    pass


def draft_manifest(
    project: Project,
    algorithm: str | None = None,
    interface: str | None = None,
    on_trial: Callable[[str], None] = lambda _: None,
    max_trials: int = MAX_TRIALS,
) -> Draft:
    """`algorithm` is the one to try first: a name, or the path of a Python file."""
    tried, allowed = 0, 0

    def count(keys: dict[str, Any]) -> None:
        nonlocal tried
        if tried >= allowed:
            raise _OutOfTrials
        tried += 1
        shown = (key for key in keys if key not in ("ports", "constants", "registers", "steps"))
        on_trial(", ".join(f"{key} = {keys[key]}" for key in shown))

    def drafted(search: Search, keys: dict[str, Any], problem: str | None) -> Draft:
        keys = (
            {key: keys[key] for key in ("algorithm", "interface")}
            | project_keys(search.project)
            | keys
        )
        comments = {
            "constants": "No role was found for these inputs.",
            "reset_between": "Without a reset, it fails a message that follows another.",
        }
        heading = ""
        if problem:
            heading = _draft_heading(keys)
            if algorithm is None:
                problem += f"\nThe algorithm {keys['algorithm']} is a guess; give --algorithm."
        return Draft(keys, heading + as_toml(keys, comments), tried, problem)

    failed = []
    for search, names in _searches(project, algorithm, interface, count):
        trials = search.trials(names)
        failed += [(search, trial) for trial in trials if trial.order == 0]
        # The likeliest proposal gets most of the trials, and each other a few.
        allowed = max(max_trials * 3 // 4, min(tried + max_trials // 8, max_trials))
        with suppress(_OutOfTrials):
            if right := search.first_right(trials, may_rename=names[0] in algorithms()):
                allowed = tried + max_trials
                return drafted(search, _completed(search, right, names), None)
    problems = []
    for search, trial in failed:
        try:
            return drafted(search, _shortened(search, search.keys(trial)), _NO_TRIAL_PASSED)
        except InputError as error:
            problems.append(str(error).removeprefix(f"{project.path}: "))
    search, trial = failed[0]
    return drafted(search, search.keys(trial), problems[0])


def _draft_heading(keys: dict[str, Any]) -> str:
    # Only the roles' names are wanted, and those are alike for all algorithms.
    every = INTERFACES[keys["interface"]].roles(find_algorithm("sha256"))
    unused = ", ".join(role.name for role in every if role.name not in keys["ports"])
    text = f"A draft: it does not pass the vectors yet. Further roles for [ports]: {unused}."
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ") + "\n"


_NO_TRIAL_PASSED = (
    "The ports fit, but no byte order, mode or algorithm that was tried gives the right digests. "
    "Check [ports] and [constants], and for a bus [registers] and [steps]."
)


def _searches(
    project: Project,
    algorithm: str | None,
    interface: str | None,
    on_trial: Callable[[dict[str, Any]], None],
) -> Iterator[tuple[Search, list[str]]]:
    """For each likely top, each interface whose ports it has, with the algorithms to try."""
    drafts: list[tuple[Search, list[str]]] = []
    has_fitted = False
    for each in narrowed(project)[:MAX_TOPS]:
        try:
            hdl = read_project(each)
        except (InputError, ToolError):
            # A part of a core whose whole does not compile would be a poor answer.
            if not has_fitted and not drafts:
                raise
            continue
        source = "\n".join(map(Files(each).text, each.sources))
        first, names = _algorithms(each, hdl, source, algorithm)
        for proposal in proposals(
            hdl,
            first,
            [INTERFACES[name] for name in ([interface] if interface else INTERFACES)],
            source,
        ):
            if isinstance(proposal.interface, Bus):
                proposal.variants = bus_variants(source)
            search = Search(each, hdl, proposal, on_trial)
            if proposal.missing:
                drafts.append((search, names))
            else:
                has_fitted = True
                yield search, names
    if not has_fitted:
        yield drafts[0]


def _algorithms(
    project: Project, hdl: Hdl, source: str, given: str | None
) -> tuple[HashFunction, list[str]]:
    if given and given.lower().endswith(".py"):
        name = Path(os.path.relpath(Path(given).resolve(), project.folder.resolve())).as_posix()
        return load_algorithm(Path(given)), [name]
    if given:
        likely = with_siblings(find_algorithm(given))
    else:
        files = [Path(name).name for name in project.sources]
        likely = likely_algorithms(project.top, files, source, hdl.inputs.values())
    return likely[0], [each.name for each in likely]


def _completed(search: Search, right: Trial, likely: list[str]) -> dict[str, Any]:
    """The keys of a trial that passed, with the core's other modes and the reset that it needs."""
    keys = search.keys(right)
    if right.mode is not None and right.algorithm in algorithms():
        siblings = [each.name for each in with_siblings(algorithms()[right.algorithm])]
        with suppress(_OutOfTrials):
            for mode in search.modes(search.proposal.variants[right.variant]):
                # One trial is enough: its digest tells which algorithm the mode is.
                other = mode != right.mode and search.first_right([right._replace(mode=mode)])
                if other and other.algorithm in siblings and other.order == right.order:
                    keys["modes"].setdefault(other.algorithm, mode)
        keys["algorithm"] = next(
            (name for name in likely if name in keys["modes"]), right.algorithm
        )
    if keys["interface"] != "link" and not passes(search.spec(keys), stress=True):
        with_reset = keys | {"reset_between": True}
        keys = with_reset if passes(search.spec(with_reset), stress=True) else keys
    return _shortened(search, keys)


def _shortened(search: Search, keys: dict[str, Any]) -> dict[str, Any]:
    """Without the lines of [ports] that change nothing."""

    def meaning(keys: dict[str, Any]) -> object:
        user = search.spec(keys).user
        return user and (user.wiring, user.manifest.pads)

    whole = meaning(keys)
    for role in keys["ports"]:
        shorter = keys | {"ports": {k: v for k, v in keys["ports"].items() if k != role}}
        with suppress(InputError):
            keys = shorter if meaning(shorter) == whole else keys
    return keys
