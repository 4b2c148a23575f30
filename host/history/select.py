"""Choosing from the store, for every kind alike: naming, withdrawing, keeping the newest."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from boards.cores import find_cores, is_pattern, matches
from crypto_fpga.keying import Keying
from host.history.edits import present_revisions, unchecked_note
from host.history.kinds import KINDS, kind_of
from host.history.reading import collector_paused, stored_entries
from host.results.entry import Entry, Selection
from host.results.inputs import without_key
from host.results.names import DesignId, Name, design_names
from host.results.rows import FailureRow, is_path
from host.results.store import Store
from protocol.errors import InputError
from protocol.link import Link

Entries = Sequence[Entry[Any]]


class NoResultsError(InputError):
    """There is nothing to report."""


@dataclass
class Stored(Selection):
    """`named` has the designs that each of the user's names stands for.

    `unchecked` is a sentence on the cores that could not be compared with their present sources.
    """

    named: dict[str, set[DesignId]] = field(default_factory=dict)
    unchecked: str = ""


@collector_paused()
def select(
    store: Store, cores: Sequence[str] = (), links: Sequence[Link] = (), runs: Sequence[int] = ()
) -> Stored:
    """The newest verified results of each core at each place. Copies of a core each have theirs.

    Empty `cores`, `links` and `runs` mean all. An algorithm's name stands for all its cores.
    """
    every = stored_entries(store, runs or None)

    def of_the_runs(entries: list[Entry[Any]]) -> list[Entry[Any]]:
        return [each for each in entries if each.run in runs] if runs else entries

    history, known = of_the_runs(every), of_the_runs(trusted(every))
    failures = [each for each in history if isinstance(each.result, FailureRow)]
    present = present_revisions(history)
    names = design_names([each.design for each in history], present=present)
    for each in known:
        each.name = names[each.design]

    named = {asked: _designs_called(asked, names) for asked in cores}
    wanted = set().union(*named.values()) if cores else set(names)
    candidates = [each for each in known if each.design in wanted] if cores else known
    if links:
        candidates = [e for e in candidates if kind_of(e).link(e.result) in (None, *links)]
    candidates, lacking = _with_teams(candidates, known)
    entries = _newest(candidates, lambda each: (each.design.reference, each.design.core))
    if not entries:
        which = " of that choice" if cores or links or runs else ""
        advice = store.warning or "Measure some cores first."
        raise NoResultsError(f"{store.path} holds no results{which}. {advice}")

    shown = {each.design: each for each in entries}
    passed = {design for design, each in shown.items() if kind_of(each).setup(each.result)}
    gone = {each.name.label for each in candidates} - {names[each].label for each in shown}
    reasons = {
        "as a later design took their place": {
            f"earlier designs of {each.core}" for each in names if names[each].label in gone
        },
        "for a wrong digest": {
            f"{names[design].label} ({design.view})"
            for design in {each.design for each in failures} & wanted - passed
        },
        "for want of a core's share": lacking,
    }
    notes = [f"Left out {why}: {', '.join(sorted(each))}." for why, each in reasons.items() if each]
    return Stored(entries, known, notes, named, unchecked_note(shown.values(), present))


def known_results(store: Store) -> Selection:
    """What a new measurement may consult, such as for its clock."""
    return Selection([], trusted(stored_entries(store, runs=())))


def with_implied(selection: Selection) -> Selection:
    implied = [each for kind in KINDS for each in kind.implied(selection)]
    return replace(selection, entries=[*implied, *selection.entries])


def with_copies_joined(selection: Selection) -> Selection:
    """The same sources in two folders have one name, and so share their rows."""
    folders = defaultdict(set)
    for each in selection.entries:
        folders[each.name.label].add(each.design.reference)
    # A sweep's many rows need no second look unless their core has a copy.
    alone: list[Entry[Any]] = []
    others: list[Entry[Any]] = []
    for each in selection.entries:
        is_alone = kind_of(each).basis and len(folders[each.name.label]) == 1
        (alone if is_alone else others).append(each)
    return replace(selection, entries=[*_newest(others, lambda each: each.name.label), *alone])


def teams(entries: Iterable[Entry[Any]]) -> list[list[Entry[Any]]]:
    """The entries that belong together, in lists. The others are not among them."""
    found = defaultdict(list)
    for each in entries:
        if team := kind_of(each).team(each):
            found[type(each.result), each.run, team].append(each)
    return list(found.values())


def trusted(entries: Entries) -> list[Entry[Any]]:
    """Without failures. A design that gave a wrong digest loses what it had up to that run.

    That is all of the same setup; and all that has no setup, such as its area, unless the design
    has passed elsewhere or since.
    """
    failures = sorted((e for e in entries if isinstance(e.result, FailureRow)), key=lambda e: e.run)
    results = [each for each in entries if not isinstance(each.result, FailureRow)]
    if not failures:
        return results
    failed_in = {each.result.setup: each.run for each in failures}
    setups = [kind_of(each).setup(each.result) for each in results]
    kept = [(e, at) for e, at in zip(results, setups) if e.run > failed_in.get(at, 0)]
    passed = {setup.design_hash for _, setup in kept if setup}
    wrong_in = {
        known: each.run
        for each in failures
        if each.design.design_hash not in passed
        for known in each.design.hashes
    }
    return [
        each
        for each, setup in kept
        if setup or all(each.run > wrong_in.get(known, 0) for known in each.design.hashes)
    ]


def _with_teams(chosen: Entries, every: Entries) -> tuple[list[Entry[Any]], set[str]]:
    """With the fellows of each, but without the teams that lack one: those are named."""
    if not (found := teams(every)):
        return list(chosen), set()
    kept, lacking = set(map(id, chosen)), set()
    for members in found:
        team, ids = kind_of(members[0]).team(members[0]), set(map(id, members))
        if team and not kept.isdisjoint(ids):
            if len(members) == team.size:
                kept |= ids
            else:
                kept -= ids
                lacking.add(f"{team.title} in run {members[0].run}")
    return [each for each in every if id(each) in kept], lacking


def _newest(entries: Entries, whose: Callable[[Entry[Any]], Hashable]) -> list[Entry[Any]]:
    """At each of a core's places its last design, and of that the last result for each key."""
    fellows = {id(each): tuple(map(whose, team)) for team in teams(entries) for each in team}
    places = defaultdict(list)
    for each in entries:
        places[whose(each), fellows.get(id(each)), kind_of(each).place(each)].append(each)
    kept = {id(each) for at_one_place in places.values() for each in _newest_at(at_one_place)}
    return [each for each in entries if id(each) in kept]


def _newest_at(entries: Entries) -> Iterable[Entry[Any]]:
    latest = entries[-1].design
    newest: dict[object, Entry[Any]] = {}
    for each in entries:
        if each.design.design_hash == latest.design_hash and each.design.keying == latest.keying:
            kind = kind_of(each)
            key = kind, kind.key(each)
            if key not in newest or kind.replaces(each.result, newest[key].result):
                newest[key] = each
    return newest.values()


def _designs_called(asked: str, names: dict[DesignId, Name]) -> set[DesignId]:
    # A user's core may be stored although its files are gone.
    path = str(Path(asked).resolve())
    found = {
        each
        for each, name in names.items()
        if asked in (name.label, each.reference, each.core, each.core.partition(":")[0])
        or path == each.reference
    }
    if not found and is_pattern(asked):
        # A user's cores match by their names too, and an algorithm stands for all its cores.
        pattern = asked if ":" in asked else f"{asked}:*"
        found = {each for each in names if matches(pattern, each.core)}
    found = found or _designs_of_cores(asked, names)
    if not found:
        raise InputError(f"There are no results of {asked}. Measure it first.")
    return found


def _designs_of_cores(asked: str, designs: Collection[DesignId]) -> set[DesignId]:
    found = set()
    for spec in find_cores(asked):
        is_algorithm = ":" not in asked and not spec.manifest
        found |= {
            each
            for each in designs
            if (each.core == spec.name and _may_be_at(each.reference, spec.reference))
            or (is_algorithm and each.core.startswith(f"{spec.algorithm.name}:"))
        }
    return found


def _may_be_at(stored: str, reference: str) -> bool:
    """A core whose manifest is not where it was stored may have moved to `reference`."""
    if without_key(reference) in (stored, Keying.split_off(stored)[0]):
        return True
    manifest = Path(re.split(r"(?i)(?<=\.toml):", stored)[0])
    has_moved = is_path(stored) and not (manifest.is_absolute() and manifest.exists())
    return has_moved and is_path(reference)
