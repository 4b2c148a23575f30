"""The cycles of one operation's hash calls, and their form in the store."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

from msgspec import Meta

from host.measurement import Cycles, Setup
from host.on_board import BoardCheck
from host.results.entry import Entry
from host.results.names import DesignId, Name, design_names
from host.results.rows import Count, CyclesRow, Positive, Size, as_json
from host.results.store import Json, Run
from host.studies.findings import check_json
from host.studies.rows import WITHOUT_GAPS, DesignOrigin, OriginRow
from host.studies.workloads.calls import CallShape, shape_rows
from protocol.link import Link

ENERGY_TARGET = "asic180"


class ShareRow(OriginRow, kw_only=True):
    """A `Share` as it is stored. `team` is a number that no other cost of its operation has in the
    run, and `shares` is the number of that cost's rows. `counts_gaps` is as in `TrafficRow`."""

    workload: str
    checksum: str
    file: str | None = None
    operation: str
    team: int
    shares: Size
    shapes: Annotated[list[tuple[str, Count, Count, Size]], Meta(min_length=1)]
    permutations: Count
    cycles: CyclesRow
    counts_gaps: bool = True
    energy_nj: Positive | None = None

    @property
    def counts(self) -> dict[CallShape, int]:
        return {CallShape(name, taken, given): n for name, taken, given, n in self.shapes}

    @property
    def cost_id(self) -> Hashable:
        return self.team, self.workload, self.checksum, self.file, self.operation


@dataclass
class Share:
    """The calls that one core serves. `request` names the core, link and port again.

    counts       : How often each shape is called.
    permutations : Or compressions: one for each padded block, and each further block of output.
    board_check  : Of all the workload's calls to this core, on a real port.
    energy_nj    : On `ENERGY_TARGET` at the design's Fmax, if that was asked for.
    """

    request: Json
    setup: Setup
    origin: DesignOrigin
    counts: Mapping[CallShape, int]
    permutations: int
    cycles: Cycles
    name: Name = Name("")
    board_check: BoardCheck | None = None
    energy_nj: float | None = None

    @property
    def calls(self) -> int:
        return sum(self.counts.values())

    @property
    def design(self) -> DesignId:
        whose = OriginRow(**vars(self.setup), **self.origin._asdict())
        return DesignId.of(self.request["core"], whose)

    @property
    def fields(self) -> dict[str, Any]:
        """Its own part of a `ShareRow`."""
        return {
            **vars(self.setup),
            **self.origin._asdict(),
            "board_check": self.board_check,
            "shapes": shape_rows(self.counts),
            "permutations": self.permutations,
            "cycles": CyclesRow(*self.cycles),
        }


class OneCall(NamedTuple):
    cycles: Cycles
    permutations: int


@dataclass(frozen=True)
class Measured:
    """For one call of each shape on one core: its cycles and permutations, and its energy."""

    request: Json
    setup: Setup
    origin: DesignOrigin
    shapes: Mapping[CallShape, OneCall]
    board_check: BoardCheck | None = None
    energies_nj: Mapping[CallShape, float] | None = None

    def share(self, counts: Mapping[CallShape, int]) -> Share:
        """Of those calls that this core serves."""
        served = {shape: count for shape, count in counts.items() if shape in self.shapes}
        calls = [(count, self.shapes[shape]) for shape, count in served.items()]
        energy_nj = None
        if self.energies_nj:
            energy_nj = sum(count * self.energies_nj[shape] for shape, count in served.items())
        return Share(
            self.request,
            self.setup,
            self.origin,
            counts=served,
            permutations=sum(count * call.permutations for count, call in calls),
            cycles=_added([(count, call.cycles) for count, call in calls]),
            board_check=self.board_check,
            energy_nj=energy_nj,
        )


@dataclass(frozen=True)
class Cost:
    """An operation's calls, one after the other, with a share for each algorithm that it uses.

    `checksum` and `file` tell workloads of one name apart.
    """

    workload: str
    checksum: str
    file: str | None
    operation: str
    shares: Sequence[Share]
    run: int | None = None

    @property
    def link(self) -> Link:
        return self.shares[0].setup.link

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def permutations(self) -> int:
        return sum(share.permutations for share in self.shares)

    @property
    def cycles(self) -> Cycles:
        return _added([(1, share.cycles) for share in self.shares])

    @property
    def energy_nj(self) -> float | None:
        """Of the calls alone: a core that waits for another counts as switched off."""
        return sum(share.energy_nj or 0 for share in self.shares) or None

    @property
    def interface_share(self) -> float | None:
        """The part of `total` in which no core computes."""
        cycles = self.cycles
        return None if cycles.core is None else 1 - cycles.core / cycles.total

    def to_json(self) -> Json:
        return {
            "workload": self.workload,
            "operation": self.operation,
            "link": self.link,
            **_sums(self),
            "interface_share": self.interface_share,
            "cores": [vars(s.setup) | _sums(s) | check_json(s.board_check) for s in self.shares],
        }

    def save(self, run: Run, team: int) -> None:
        """A `ShareRow` for each share, so that each stored row is of one design."""
        whole = {
            name: getattr(self, name) for name in ("workload", "checksum", "file", "operation")
        }
        whole |= {"team": team, "shares": len(self.shares)}
        for share in self.shares:
            run.add("workload", share.request, [as_json(ShareRow(**share.fields, **whole))])


def named_costs(costs: Sequence[Cost]) -> list[Cost]:
    """Those of a workload that has just run, each design under a name of its own."""
    names = design_names([s.design for each in costs for s in each.shares], join_copies=False)
    return [replace(c, shares=[replace(s, name=names[s.design]) for s in c.shares]) for c in costs]


def gathered_costs(entries: Iterable[Entry[ShareRow]]) -> list[Cost]:
    """The costs that stored rows make up, by workload and link."""
    teams: dict[Hashable, list[Entry[ShareRow]]] = defaultdict(list)
    for each in entries:
        teams[each.run, each.result.cost_id].append(each)
    costs = {}
    for team in teams.values():
        row, shares = team[0].result, [*map(_share, team)]
        name = row.workload if row.counts_gaps else row.workload + WITHOUT_GAPS
        # The same calls may have been measured in two folders.
        same = name, row.checksum, row.operation, *((s.name.label, s.setup) for s in shares)
        costs[same] = Cost(name, row.checksum, row.file, row.operation, shares, team[0].run)
    links = list(Link)
    return sorted(costs.values(), key=lambda c: (c.workload, c.file or "", links.index(c.link)))


def _share(entry: Entry[ShareRow]) -> Share:
    row = entry.result
    return Share(
        entry.request,
        row.setup,
        row.origin,
        counts=row.counts,
        permutations=row.permutations,
        cycles=row.cycles.cycles,
        name=entry.name,
        board_check=row.board_check,
        energy_nj=row.energy_nj,
    )


def _sums(part: Cost | Share) -> Json:
    sums = {name: getattr(part, name) for name in ("calls", "permutations", "energy_nj")}
    return sums | {"cycles": part.cycles._asdict()}


def _added(terms: Sequence[tuple[int, Cycles]]) -> Cycles:
    """Each counter, times its weight, added up. One unknown term makes a sum unknown."""
    has_core = all(each.core is not None for _, each in terms)
    return Cycles(
        total=sum(weight * each.total for weight, each in terms),
        core=sum(weight * (each.core or 0) for weight, each in terms) if has_core else None,
        input=sum(weight * each.input for weight, each in terms),
        output=sum(weight * each.output for weight, each in terms),
    )
