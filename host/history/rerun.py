"""Repeating stored results, and finding what differs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from host.history.kinds import kind_of
from host.history.reading import stored_entries
from host.results.context import RunContext
from host.results.entry import Entry
from host.results.kind import Kind
from host.results.rows import FailureRow, is_path
from host.results.store import Json, Store
from host.results.upgrade import located
from protocol.errors import CheckerError, InputError


class Difference(NamedTuple):
    """`reference` tells cores of one name apart. `caveat` is a cause other than the core."""

    run: int
    core: str
    result: str
    field: str
    stored: Any
    now: Any
    worse: bool
    reference: str
    caveat: str


@dataclass
class Comparison:
    """`errors` say why some results could not be repeated; `skipped` names those that never can."""

    same: int = 0
    differences: list[Difference] = field(default_factory=list)
    errors: list[CheckerError] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def rerun(store: Store, runs: Sequence[int], context: RunContext) -> Comparison:
    """Repeat some runs, or else all, each on its own port unless the context has another."""
    known = [each.id for each in store.runs()]
    if not known or not set(runs) <= set(known):
        lacks = f"no run {min(set(runs) - set(known))}" if known else "no results"
        raise InputError(f"{store.path} holds {lacks}. `checker runs` lists what is stored.")
    entries = [
        each
        for each in stored_entries(store, runs or None)
        if (not runs or each.run in runs) and not isinstance(each.result, FailureRow)
    ]
    folders = [Path.cwd(), *Path.cwd().parents, *store.path.absolute().parents]
    for each in entries:
        each.request = located(each.request, each.design.core, folders)
    comparison = repeat(entries, context)
    if store.warning:
        comparison.errors.append(InputError(store.warning))
    return comparison


def repeat(
    entries: Iterable[Entry[Any]], context: RunContext, tolerance_percent: float = 0
) -> Comparison:
    """What several entries asked for is measured once. Nothing is stored."""
    comparison = Comparison()
    groups: dict[tuple[Kind[Any], str], dict[object, Entry[Any]]] = defaultdict(dict)
    for each in entries:
        kind = kind_of(each)
        if kind.can_be_repeated(each.result):
            # Each piece of a sweep stores its basis again.
            once = each.run, kind, kind.place(each), kind.key(each), kind.team(each)
            groups[kind.basis or kind, json.dumps(each.request, sort_keys=True)][once] = each
            if each.inputs.is_key_withheld and (lost := kind.worse.keys() & set(kind.of_the_key)):
                comparison.skipped.append(
                    f"{', '.join(sorted(lost))} of {each.design.core}, as its key is not stored"
                )
        else:
            comparison.skipped.append(f"{each.design.core}, {kind.title(each)}")

    for done, ((kind, _), found) in enumerate(groups.items(), 1):
        group = list(found.values())
        try:
            _require_found(group[0])
            fresh = kind.repeat(group, context)
        except CheckerError as error:
            whose = f"Run {group[0].run}" if group[0].run else group[0].design.core
            comparison.errors.append(type(error)(f"{whose}: {error}"))
        else:
            for each, now in zip(group, fresh, strict=True):
                differences = list(_compare(each, now, 1 + tolerance_percent / 100))
                comparison.same += not differences
                comparison.differences += differences
        context.progress(done / len(groups), "Repeating")
    return comparison


def _require_found(entry: Entry[Any]) -> None:
    reference = entry.request["core"]
    if is_path(reference) and not Path(reference).is_absolute():
        raise InputError(
            f"Cannot find {entry.design.core} at {reference}. "
            "Repeat it from the folder that it first ran in."
        )


def _compare(entry: Entry[Any], fresh: Json, allowed: float) -> Iterator[Difference]:
    """Only what was stored: an earlier release has fewer fields."""
    kind = kind_of(entry)
    names = [name for name in kind.compared if name in entry.stored]
    if entry.inputs.is_key_withheld:
        names = [name for name in names if name not in kind.of_the_key]
    before, after = (_flat({n: each.get(n) for n in names}) for each in (entry.stored, fresh))
    caveat = kind.caveat(entry.result)
    for name, stored in before.items():
        if stored != (now := after.get(name)):
            is_worse = name in kind.worse and kind.worse[name](stored, now, allowed)
            yield Difference(
                run=entry.run,
                core=entry.design.core,
                result=kind.title(entry),
                field=name,
                stored=stored,
                now=now,
                worse=is_worse,
                reference=entry.request["core"],
                caveat=caveat,
            )


def _flat(result: Json) -> Json:
    flat: Json = {}
    for name, value in result.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{key}": each for key, each in value.items()}
        else:
            flat[name] = value
    return flat
