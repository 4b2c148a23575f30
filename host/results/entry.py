"""A result under its design's name, and a choice of such results."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec

from host.results.chart import Chart
from host.results.inputs import Inputs
from host.results.names import DesignId, Name
from host.results.store import Json
from host.results.table import Table

Result = TypeVar("Result")
Part = Table | Chart


class Entry(msgspec.Struct, Generic[Result]):
    """One result. `request["core"]` finds its core again, and `stored` is its row's JSON.

    `run` is 0 for a result that is not from the store.
    """

    request: Json
    result: Result
    design: DesignId
    name: Name = Name("")
    run: int = 0
    stored: Json = {}
    inputs: Inputs = Inputs()


@dataclass
class Selection:
    """Results of any kinds, oldest first.

    known    : Those that may be consulted, such as for a clock, though they are not shown.
    left_out : Sentences on what is not here.
    """

    entries: list[Entry[Any]]
    known: list[Entry[Any]] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def of(self, result: type[Result]) -> list[Entry[Result]]:
        types = {each for each in self._types if issubclass(each, result)}
        return [each for each in self.entries if type(each.result) in types] if types else []

    def consult(self, result: type[Result]) -> list[Result]:
        return [each.result for each in self.known if isinstance(each.result, result)]

    @cached_property
    def _types(self) -> set[type]:
        """Every kind asks for its results, and most have none among a sweep's many."""
        return {type(each.result) for each in self.entries}
