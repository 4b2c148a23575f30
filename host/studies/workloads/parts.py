"""The table and the figure of workloads: what hashing costs each operation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from host.metrics import latency_us
from host.results.chart import Chart, Panel
from host.results.names import file_titles
from host.results.notes import groups, padding_note
from host.results.split import split_series
from host.results.store import Json
from host.results.table import Column, Row, Table, digits_for, text
from host.studies.parts.board_checks import CheckedCore
from host.studies.parts.timing import ClockedCore, timing_note, timings
from host.studies.workloads.cost import ENERGY_TARGET, Cost
from host.synthesis import Synthesis


@dataclass(frozen=True)
class Operation:
    """A cost as it is shown. `timings` go with its shares."""

    workload: str
    cost: Cost
    timings: Sequence[ClockedCore]

    @property
    def cores(self) -> str:
        """The cores that differ only in their algorithm are named together."""
        kinds: dict[str, list[str]] = defaultdict(list)
        for each in self.timings:
            algorithm = each.measured.setup.algorithm
            kinds[each.label.removeprefix(algorithm)].append(algorithm)

        def name(kind: str, algorithms: list[str]) -> str:
            if len(algorithms) == 1 or (len(kinds) > 1 and kind.startswith(":")):
                return "/".join(algorithms) + kind
            return kind[1:] if kind.startswith(":") else f"basic cores{kind}"

        return " + ".join(name(*each) for each in kinds.items())

    @property
    def clock_name(self) -> str:
        return "; ".join(dict.fromkeys(each.clock.title for each in self.timings))

    @property
    def board_checks(self) -> Iterator[CheckedCore]:
        for share, timing in zip(self.cost.shares, self.timings):
            if share.board_check:
                yield CheckedCore(timing.label, share.setup, self.cost.run or 0, share.board_check)

    def us(self, counter: str) -> float | None:
        """Each core's cycles at its own clock, added up."""
        times = [
            latency_us(getattr(share.cycles, counter), timing.clock.mhz)
            for share, timing in zip(self.cost.shares, self.timings)
        ]
        return None if None in times else sum(filter(None, times))

    def to_json(self) -> Json:
        entry = self.cost.to_json()
        for core, timing in zip(entry["cores"], self.timings):
            core["clock"] = timing.clock._asdict()
        times = {counter: self.us(counter) for counter in ("total", "core")}
        return entry | {"label": self.cores, "latency_us": times}


def operations(
    costs: Sequence[Cost], timed: Sequence[Synthesis], clock: str | None
) -> list[Operation]:
    shares = [share for cost in costs for share in cost.shares]
    found = iter(timings(shares, clock, timed))
    titles = file_titles((each.workload, each.checksum, each.file) for each in costs)
    return [
        Operation(titles[each.workload, each.checksum], each, [next(found) for _ in each.shares])
        for each in costs
    ]


def table(operations: Sequence[Operation]) -> Table:
    timed = any(each.us("total") for each in operations)
    rows = [*map(_row, operations)]
    energies = [each["energy_uj"] for each in rows]
    columns = [
        text("operation"),
        text("workload"),
        text("core", "Cores"),
        text("link"),
        Column("calls", "Calls"),
        Column("permutations", "Permutations"),
        Column("total_cycles", "Total cycles", digits=0),
        Column("core_cycles", "Core cycles", digits=0),
        Column("interface_percent", "Interface, %", "derived", 0),
        Column("latency_us", "Time, µs", "derived", 1, printed=timed),
        Column("energy_uj", "Energy, µJ", "derived", digits_for(energies), printed=any(energies)),
        text("clock", printed=timed),
        text("source"),
        text("design_hash", printed=False),
    ]
    note = (
        "The calls run one after the other; each shape is measured once and multiplied. Interface "
        "is the part of the total in which no core computes."
    )
    if any(energies):
        note += (
            f" Energy is of each core's {ENERGY_TARGET} netlist before layout, with glitches. "
            "It is interpolated between calls that differ only within their last block of output."
        )
    note += _padding(operations) + timing_note([t for each in operations for t in each.timings])
    return Table(
        "workloads", "Hashing in each operation", columns, rows, note, [*_totals(rows)], leads=True
    )


def _row(operation: Operation) -> Row:
    cost, share = operation.cost, operation.cost.interface_share
    setups = [each.setup for each in cost.shares]
    return {
        "operation": cost.operation,
        "workload": operation.workload,
        "core": operation.cores,
        "link": str(cost.link),
        "calls": cost.calls,
        "permutations": cost.permutations,
        "total_cycles": cost.cycles.total,
        "core_cycles": cost.cycles.core,
        "interface_percent": share and 100 * share,
        "latency_us": operation.us("total"),
        "energy_uj": cost.energy_nj and cost.energy_nj / 1000,
        "clock": operation.clock_name,
        "source": setups[0].source,
        "design_hash": " ".join(dict.fromkeys(each.design_hash for each in setups)),
    }


def _totals(rows: Sequence[Row]) -> Iterator[str]:
    for (workload, core, link), alike in groups(rows, "workload", "core", "link"):
        cycles = ", ".join(f"{each['operation']} {each['total_cycles']:.0f}" for each in alike)
        yield f"Cycles of hashing in {workload}, with {core} on {link}: {cycles}."


def chart(operations: Sequence[Operation]) -> Chart:
    alike: dict[tuple[str, str], list[Operation]] = defaultdict(list)
    for each in operations:
        alike[each.workload, each.cost.link].append(each)
    panels = []
    for (workload, link), group in alike.items():
        compares = len({each.cost.operation for each in group}) < len(group)
        rows = [f"{e.cost.operation}, {e.cores}" if compares else e.cost.operation for e in group]
        series = split_series(each.cost.cycles for each in group)
        # Panels of one workload have one label, and so one scale.
        panels.append(Panel(f"{workload}, {link}", f"Cycles of {workload}", "", series, rows))
    cores = "; ".join(dict.fromkeys(each.cores for each in operations))
    sources = ", ".join(dict.fromkeys(each.cost.shares[0].setup.source for each in operations))
    note = f"Cycles: {sources}. Cores: {cores}.{_padding(operations)}"
    return Chart("workloads", "Where the cycles of each operation go", "bars", panels, note)


def _padding(operations: Sequence[Operation]) -> str:
    every = (timing for each in operations for timing in each.timings)
    return padding_note(each.label for each in every if each.measured.origin.pads)
