"""The rows of a comparison, and what they say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from host.comparing import parts
from host.comparing.figures import Figures
from host.comparing.standings import Standings, standings
from host.results.entry import Entry, Part
from host.results.names import design_names
from host.results.store import Json
from protocol.errors import CheckerError


@dataclass(frozen=True)
class Answer:
    """`contests` has one item, unless the cores serve different calls of a workload.

    `failures` has the error of each core that gave no figures.
    """

    contests: Sequence[Standings]
    failures: Mapping[str, CheckerError]

    @classmethod
    def of(
        cls, measured: Iterable[tuple[Json, Figures]], failures: Mapping[str, CheckerError]
    ) -> Self:
        entries = [Entry(asked, row, row.design(asked["core"])) for asked, row in measured]
        names = design_names([each.design for each in entries], join_copies=False)
        for each in entries:
            each.name = names[each.design]
        return cls(standings(entries), failures)

    @property
    def rows(self) -> list[Figures]:
        return [each.result for contest in self.contests for each in contest.entries]

    @property
    def fastest(self) -> str | None:
        """Its name, if there is one contest and a core with a rival in it."""
        return self.contests[0].fastest if len(self.contests) == 1 else None

    def __str__(self) -> str:
        return "\n".join(each for contest in self.contests for each in contest.sentences())

    def complaints(self) -> list[str]:
        """Each error once, after the cores that it stopped."""
        cores = defaultdict(list)
        for core, error in self.failures.items():
            cores[str(error)].append(core)
        return [f"{', '.join(stopped)}: {error}" for error, stopped in cores.items()]

    def parts(self) -> list[Part]:
        """A table and a figure for each contest."""
        failed = " ".join(f"Left out, as it failed: {name}." for name in self.failures)
        return parts.parts(self.contests, failed)

    def to_json(self) -> list[Json]:
        return [row for contest in self.contests for row in contest.rows()]
