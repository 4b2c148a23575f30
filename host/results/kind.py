"""The one contract of a measurement with the store, reports, `rerun`, baselines and the window.

Each kind of measurement has a `Kind` in its own `stored.py`, and `history/kinds.py` lists them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

from host.measurement import Setup
from host.results.context import RunContext
from host.results.entry import Entry, Part, Result, Selection
from host.results.form import Form
from host.results.names import DesignId, design_names
from host.results.rows import CoreRequest
from host.results.store import Json
from protocol.link import Link

# Given a figure as it was stored, as it is now, and the growth that is allowed, such as 1.02.
IsWorse = Callable[[Any, Any, float], bool]


def if_more(stored: Any, now: Any, allowed: float) -> bool:
    """For a count, which no tolerance excuses."""
    return if_grown(stored, now, 1)


def if_grown(stored: Any, now: Any, allowed: float) -> bool:
    """For a figure that comes of a mapping, and so moves a little with any edit."""
    return stored is not None and (now is None or bool(now > stored * allowed))


def if_not(good: object) -> IsWorse:
    """For a verdict."""
    return lambda stored, now, allowed: stored == good and now != good


class Team(NamedTuple):
    """Results of several cores that only together give a figure. They stay or go together."""

    title: str
    id: Hashable
    size: int


@dataclass(frozen=True)
class Options:
    """Of a report. Empty `cores`, `links` and `runs` mean all.

    cores     : An algorithm's name stands for all its cores.
    clock     : A frequency in MHz, `board`, or a target whose Fmax turns cycles into time.
    normalise : Draw figures relative to SHA-256.
    published : Show published figures beside ours.
    """

    cores: Sequence[str] = ()
    links: Sequence[Link] = ()
    runs: Sequence[int] = ()
    clock: str | None = None
    normalise: bool = False
    published: bool = False


class Kind(ABC, Generic[Result]):
    """How the results of one measurement are read, replaced, shown, repeated and guarded.

    name           : In the store's column `kind`.
    result         : The struct or dataclass, with its limits, that msgspec reads a row into.
                     It has the fields that `DesignId.of` names, unless `design` is overridden.
    stored_request : The same for the row's request.
    form           : The request as people type it. With it, the window can measure this kind.
    basis          : A kind whose row at the same `place` states the design, and repeats these too.
    compared       : The fields that a repeat must give again.
    worse          : Those that fail a baseline. A field within another is `outer.inner`.
    of_the_key     : Those that depend on a key's value, so that another key cannot repeat them.
    paths          : The fields of the request, besides `core`, that hold paths.
    unsaved        : The fields that a baseline omits, as they are of one machine or too long.
    """

    name: str
    result: type[Result]
    stored_request: type = CoreRequest
    form: type[Form] | None = None
    basis: "Kind[Any] | None" = None
    compared: Sequence[str]
    worse: Mapping[str, IsWorse]
    of_the_key: Sequence[str] = ()
    paths: Sequence[str] = ()
    unsaved: Sequence[str] = ()

    @abstractmethod
    def place(self, entry: Entry[Result]) -> Hashable:
        """Where a core has one design at a time, such as a target. All kinds share the places."""

    def key(self, entry: Entry[Result]) -> Hashable:
        """What tells a design's results at one place apart. A later one replaces an earlier."""
        return None

    @abstractmethod
    def title(self, entry: Entry[Result]) -> str:
        """What was measured, in a few words and without the core."""

    @abstractmethod
    def repeat(self, entries: Sequence[Entry[Any]], context: RunContext) -> Sequence[Json]:
        """Measure these again, in their order. They share their request."""

    def parts(self, selection: Selection, options: Options) -> Iterable[Part]:
        """Its tables and figures. Empty ones are dropped."""
        return ()

    def design(self, reference: str, result: Result) -> DesignId:
        return DesignId.of(reference, result)

    def setup(self, result: Result) -> Setup | None:
        """If it was counted on a board or a bench: a wrong digest there withdraws it."""
        return None

    def link(self, result: Result) -> str | None:
        return getattr(result, "link", None)

    def team(self, entry: Entry[Result]) -> Team | None:
        return None

    def replaces(self, later: Result, earlier: Result) -> bool:
        """Of two results with one `key`. A later one that shows less may leave the earlier."""
        return True

    def can_be_repeated(self, result: Result) -> bool:
        return True

    def caveat(self, result: Result) -> str:
        """Why a repeat may differ although the core is the same."""
        return ""

    def implied(self, selection: Selection) -> Iterable[Entry[Any]]:
        """Results, of any kind, that a report gains by these. Stored ones replace them."""
        return ()

    def saved(self, stored: Json) -> Json:
        """A result as a baseline keeps it."""
        return {name: value for name, value in stored.items() if name not in self.unsaved}

    def entries(self, measured: Iterable[tuple[Json, Result]]) -> list[Entry[Result]]:
        """Requests and results that have just been measured, each design under its own name."""
        entries = [Entry(asked, each, self.design(asked["core"], each)) for asked, each in measured]
        names = design_names([each.design for each in entries], join_copies=False)
        for each in entries:
            each.name = names[each.design]
        return entries
