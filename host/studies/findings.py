"""All that is known of one design on one link and board, and its rows in the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from host.measurement import Measurement, Setup
from host.on_board import BoardCheck
from host.results.entry import Entry, Selection
from host.results.names import DesignId, Name, design_names
from host.results.rows import as_json
from host.results.store import Json, Run
from host.studies.profile import Profile
from host.studies.rows import DesignOrigin, LatencyRow, ProfileRow, TrafficRow
from host.studies.traffic import Mix, Traffic
from protocol.link import Link

_ON_A_PROFILE = (LatencyRow, TrafficRow)


@dataclass
class Findings:
    """`request` names the core, link and port again. `latencies` are by message bits.

    Each length of an extendable output has findings of its own.
    `board_checks` has one for each run on a real port, by its number: 0 if it is not stored.
    """

    request: Json
    setup: Setup
    profile: Profile
    latencies: dict[int, Measurement] = field(default_factory=dict)
    traffic: dict[Mix, Traffic] = field(default_factory=dict)
    runs: set[int] = field(default_factory=set)
    origin: DesignOrigin = DesignOrigin()
    name: Name = Name("")
    board_checks: dict[int, BoardCheck] = field(default_factory=dict)

    @property
    def output_bits(self) -> int | None:
        """`None` unless the output extends."""
        return self.request.get("output_bits")

    @property
    def board_check(self) -> BoardCheck | None:
        """That of the newest run."""
        return self.board_checks[max(self.board_checks)] if self.board_checks else None

    @property
    def row(self) -> ProfileRow:
        return ProfileRow.of(self.setup, self.origin, self.profile, self.board_check)

    @property
    def design(self) -> DesignId:
        return DesignId.of(self.request["core"], self.row)

    def merge(self, later: "Findings") -> None:
        self.latencies |= later.latencies
        self.traffic |= later.traffic
        self.runs |= later.runs
        self.board_checks |= later.board_checks

    def save(self, run: Run) -> None:
        """The profile comes first, because the others are read against it."""
        traffic = [as_json(TrafficRow.of(self.setup, each)) for each in self.traffic.values()]
        run.add("profile", self.request, [as_json(self.row)])
        run.add("latency", self.request, [each.to_json() for each in self.latencies.values()])
        run.add("throughput", self.request, traffic)
        self.runs.add(run.id)


def check_json(check: BoardCheck | None) -> Json:
    """What a result gains on a real port."""
    return {"board_check": check.to_json()} if check else {}


def named(findings: Sequence[Findings]) -> list[Findings]:
    """Those of a study that has just run, each design under a name of its own."""
    names = design_names([each.design for each in findings], join_copies=False)
    # The ports of a core that speaks the link are that link, so two links may have given one.
    once = {(each.design, each.setup): each for each in findings}.values()
    return [replace(each, name=names[each.design]) for each in once]


def gathered(selection: Selection) -> list[Findings]:
    """The findings that stored rows make up, by core and link."""

    def whose(entry: Entry[Any]) -> tuple[object, ...]:
        row = entry.result
        return entry.name.label, row.link, row.board, row.source, entry.request.get("output_bits")

    designs: dict[object, Findings] = {}
    for entry in selection.of(ProfileRow):
        first = entry.result
        found = Findings(
            entry.request, first.setup, first.profile, origin=first.origin, name=entry.name
        )
        if earlier := designs.get(whose(entry)):
            found.merge(earlier)
        found.runs.add(entry.run)
        if first.board_check:
            found.board_checks[entry.run] = first.board_check
        designs[whose(entry)] = found
    for each in selection.entries:
        row = each.result
        if isinstance(row, _ON_A_PROFILE) and (own := designs.get(whose(each))):
            own.runs.add(each.run)
            if isinstance(row, LatencyRow):
                own.latencies[row.message_bits] = row.measurement(own.setup)
            else:
                own.traffic[row.traffic.mix] = row.traffic

    def order(each: Findings) -> tuple[object, ...]:
        link = list(Link).index(each.setup.link)
        return each.setup.core, each.name.label, each.setup.board, link, each.output_bits or 0

    return sorted(designs.values(), key=order)
