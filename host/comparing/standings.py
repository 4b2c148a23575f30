"""Which cores lead a contest, and by how much."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from host.comparing.figures import Contest, Figures
from host.results.entry import Entry
from host.results.store import Json
from host.results.table import digits_for
from protocol.link import Link


class Totals(NamedTuple):
    """A core's costs for one of each operation. Its area counts once."""

    label: str
    cycles: float
    time_us: float | None
    area: float | None
    energy_nj: float | None


@dataclass(frozen=True)
class Standings:
    """The entries of one contest, by operation and then from the fastest."""

    contest: Contest
    entries: Sequence[Entry[Figures]]

    @cached_property
    def operations(self) -> list[str | None]:
        return list(dict.fromkeys(each.result.operation for each in self.entries))

    @cached_property
    def is_timed(self) -> bool:
        return any(each.result.time_us for each in self.entries)

    @cached_property
    def area_unit(self) -> str:
        """A design that was not placed has LUTs, which cannot stand beside slices."""
        units = [each.result.area_unit for each in self.entries]
        return "slice" if "slice" in units else units[0]

    @property
    def subject(self) -> str:
        contest, bits = self.contest, self.contest.message_bits
        if bits is not None:
            what = f"{bits} bits" if bits % 8 else "1 byte" if bits == 8 else f"{bits // 8} bytes"
        elif any(each.result.other_algorithms for each in self.entries):
            what = f"the {_listed(contest.algorithms)} calls of {contest.workload}"
        else:
            what = str(contest.workload)
        link = "" if contest.link == Link.PORTS else f" through the {contest.link} link"
        return f"{what}{link} on {contest.target}"

    @property
    def fastest(self) -> str | None:
        totals = self._totals()
        lead = self._lead(totals, "time_us" if self.is_timed else "cycles")
        return lead[0] if lead and len(totals) > 1 else None

    def alike_operations(self) -> list[list[str | None]]:
        """In groups that cost every core the same, as those with the same calls do."""
        groups: dict[frozenset[object], list[str | None]] = defaultdict(list)
        for operation in self.operations:
            own = (each for each in self.entries if each.result.operation == operation)
            costs = frozenset((self.label(e), e.result.cycles, e.result.energy_nj) for e in own)
            groups[costs].append(operation)
        return list(groups.values())

    def label(self, entry: Entry[Figures]) -> str:
        asked = entry.request.get("output_bits")
        is_asked = asked and asked == entry.result.output_bits
        return f"{entry.name.label}, {asked} bits out" if is_asked else entry.name.label

    def area(self, row: Figures) -> float | None:
        return row.area if row.area_unit == self.area_unit else None

    def rows(self) -> list[Json]:
        rivals = defaultdict(list)
        for each in self.entries:
            rivals[each.result.operation].append(self._costs(each.result))
        rows = []
        for each in self.entries:
            front = _is_on_front(self._costs(each.result), rivals[each.result.operation])
            rows.append(each.result.to_json() | {"label": self.label(each), "front": front})
        return rows

    def sentences(self) -> list[str]:
        """The answer. For a workload, a second sentence has each operation."""
        totals, operations = self._totals(), [each for each in self.operations if each]
        opening = f"For {self.subject}"
        if operations:
            together = f"{_listed(operations)} together" if len(operations) > 1 else operations[0]
            opening += f" ({together})"
        if len(totals) < 2:
            return [self._alone(each) for each in totals or self._totals(whole=False)]
        claims: dict[str, list[str]] = defaultdict(list)
        for field, claim in (
            ("time_us", "is the fastest") if self.is_timed else ("cycles", "takes fewest cycles"),
            ("area", "is the smallest"),
            ("energy_nj", "uses the least energy"),
        ):
            if lead := self._lead(totals, field):
                names, margin = lead
                claims[names].append(f"{claim} ({margin})")
        said = "; ".join(f"{names} {_listed(each)}" for names, each in claims.items())
        sentences = [f"{opening}, {said}."]
        frugal = min(totals, key=lambda each: each.energy_nj or math.inf)
        if len(operations) > 1 and frugal.energy_nj:
            sentences.append(f"{frugal.label} takes {self._each_operation(frugal.label)}.")
        return sentences

    def _alone(self, core: Totals) -> str:
        """For a core without a rival."""
        area = f"has {self._amount('area', core.area)} and " if core.area else ""
        return f"For {self.subject}, {core.label} {area}takes {self._each_operation(core.label)}."

    def _each_operation(self, label: str) -> str:
        """Like `5.29 µs and 4.01 µJ for sign`. Operations of equal cost are named together."""
        operations: dict[str, list[str | None]] = defaultdict(list)
        for row in (each.result for each in self.entries if self.label(each) == label):
            if row.time_us:
                cost = self._amount("time_us", row.time_us)
            else:
                cost = self._amount("cycles", row.cycles)
            if row.energy_nj:
                cost += f" and {self._amount('energy_nj', row.energy_nj)}"
            operations[cost].append(row.operation)
        return ", ".join(
            f"{cost} for {in_words(named)}" if any(named) else cost
            for cost, named in operations.items()
        )

    def _totals(self, whole: bool = True) -> list[Totals]:
        """With `whole`, only of the cores that have every operation."""
        cores: dict[str, list[Figures]] = defaultdict(list)
        for each in self.entries:
            cores[self.label(each)].append(each.result)

        def added(rows: Sequence[Figures], field: str) -> float | None:
            values = [getattr(each, field) for each in rows]
            return None if None in values else sum(values)

        return [
            Totals(
                label,
                sum(each.cycles for each in rows),
                added(rows, "time_us"),
                self.area(rows[0]),
                added(rows, "energy_nj"),
            )
            for label, rows in cores.items()
            if len(rows) == len(self.operations) or not whole
        ]

    def _lead(self, totals: Sequence[Totals], field: str) -> tuple[str, str] | None:
        """The core with the least, and its figure with how far the next one is behind."""
        known = [(value, each.label) for each in totals if (value := getattr(each, field))]
        if not known:
            return None
        known.sort(key=lambda each: each[0])
        least, name = known[0]
        margin = self._amount(field, least)
        if equals := [label for value, label in known[1:] if value == least]:
            margin += f", like {_listed(equals) if len(equals) < 3 else f'{len(equals)} others'}"
        if behind := next((each for each in known if each[0] > least), None):
            saved = 100 * (1 - least / behind[0])
            # Enough of them that it is neither 0% nor 100%.
            digits = max(-math.floor(math.log10(max(min(saved, 100 - saved), 0.001))), 0)
            margin += f", {saved:.{digits}f}% less than {behind[1]}"
        return name, margin

    def _amount(self, field: str, value: float) -> str:
        if field in ("cycles", "area"):
            return f"{value:,.0f} {'cycle' if field == 'cycles' else self.area_unit}s"
        units = ("ns", "µs", "ms", "s") if field == "time_us" else ("pJ", "nJ", "µJ", "mJ")
        # Rounded first, so that 999.9 ns is 1.00 µs. A field is in the second of its units.
        thousands = math.floor(math.log10(float(f"{value:.3g}")) / 3)
        step = min(max(thousands, -1), 2)
        scaled = value / 1000**step
        return f"{scaled:.{digits_for([scaled])}f} {units[step + 1]}"

    def _costs(self, row: Figures) -> tuple[float, ...]:
        """What is unknown is worse than any figure."""
        known = row.time_us if self.is_timed else row.cycles, self.area(row), row.energy_nj
        return tuple(each or math.inf for each in known)


def standings(entries: Iterable[Entry[Figures]]) -> list[Standings]:
    """Each contest, in the order of its first entry."""
    contests: dict[Contest, list[Entry[Figures]]] = defaultdict(list)
    for each in entries:
        contests[each.result.contest].append(each)
    return [Standings(contest, _ranked(found)) for contest, found in contests.items()]


def _ranked(entries: Sequence[Entry[Figures]]) -> list[Entry[Figures]]:
    operations = list(dict.fromkeys(each.result.operation for each in entries))

    def rank(entry: Entry[Figures]) -> tuple[int, float, int]:
        row = entry.result
        return operations.index(row.operation), row.time_us or math.inf, row.cycles

    return sorted(entries, key=rank)


def _is_on_front(own: Sequence[float], every: Iterable[Sequence[float]]) -> bool:
    """Cores with equal figures do not push each other off. One without a time or an area is off."""
    is_beaten = any(other != own and all(a <= b for a, b in zip(other, own)) for other in every)
    return not is_beaten and math.inf not in own[:2]


def in_words(operations: Sequence[str | None]) -> str:
    """Like `sign`, or `each of encaps and decaps`. A message has no operation."""
    names = [each or "" for each in operations]
    return f"each of {_listed(names)}" if len(names) > 1 else names[0]


def _listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]
