"""The tables that set our tuned cores against the public ones, and the headlines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks import synthesis_link
from benchmarks.synthesis_plan import CONTEST, like_public
from benchmarks.synthesis_public import PublicCore, public_cores
from benchmarks.synthesis_tables import Row, ShippedFigures, gain, number, ratio, whole
from host.synthesis import Synthesis

Side = Synthesis | PublicCore

LINK_HEADLINE = "Speed on 1024 bits through the link (`best-link`)"


@dataclass(frozen=True)
class Measure:
    """What is compared, with which of our architectures, and on which target. More is better."""

    name: str
    architecture: str
    score: Callable[[Side], float | None]
    target: str = "ecp5"

    def ours(self, figures: ShippedFigures, algorithm: str) -> Synthesis | None:
        return figures.of(like_public(algorithm, self.target), algorithm).get(self.architecture)

    def theirs(self, algorithm: str) -> PublicCore:
        """The public core's best variant by this measure."""
        return max(public_cores(algorithm, self.target), key=lambda each: self.score(each) or 0)

    def gain(self, figures: ShippedFigures, algorithm: str) -> float | None:
        ours = self.ours(figures, algorithm)
        return ratio(ours and self.score(ours), self.score(self.theirs(algorithm)))


def _messages(side: Side) -> float | None:
    return ratio(side.fmax_mhz, side.period_cycles)


PER_SLICE = (
    Measure("64-byte messages a second, per slice", "best", lambda s: ratio(_messages(s), s.area)),
    Measure("Long messages, per slice", "best", lambda side: side.throughput_per_area),
)
SPEED = (
    Measure("64-byte messages a second", "fastest", _messages),
    Measure("Speed on one 64-byte message", "fastest", lambda side: ratio(1, side.latency_ns)),
)
PER_GATE = Measure("Long messages, per GE", "best-asic", lambda s: s.throughput_per_area, "asic180")


def all_gains(figures: ShippedFigures) -> dict[str, Mapping[str, float | None]]:
    """For each headline, the gain of each algorithm."""
    found: dict[str, Mapping[str, float | None]] = {LINK_HEADLINE: synthesis_link.gains(figures)}
    for measure in (*PER_SLICE, *SPEED):
        headline = f"{measure.name} (`{measure.architecture}`)"
        found[headline] = {name: measure.gain(figures, name) for name in CONTEST}
    return found


def headlines(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [["Routed on ECP5", "Against", "Geometric mean", "Lowest", "Highest"]]
    for headline, gains in all_gains(figures).items():
        against = "Kobayashi's nine on Virtex-5" if headline == LINK_HEADLINE else "GMU's six"
        rows.append([headline, against, *spread(gains)])
    return rows


def per_slice(figures: ShippedFigures) -> list[Row]:
    return _pairs(figures, PER_SLICE)


def speed(figures: ShippedFigures) -> list[Row]:
    return _pairs(figures, SPEED, shows_public=False)


def per_gate(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [["Core", "GE", "GMU", "MHz", "GMU", PER_GATE.name]]
    for name in CONTEST:
        theirs = PER_GATE.theirs(name)
        if ours := PER_GATE.ours(figures, name):
            sizes = map(whole, (ours.area, theirs.area, ours.fmax_mhz, theirs.fmax_mhz))
            rows.append([f"`{ours.core}`", *sizes, gain(PER_GATE.gain(figures, name))])
    return rows


def spread(gains: Mapping[str, float | None]) -> list[str]:
    """The geometric mean, the lowest and the highest."""
    known = sorted((value, name) for name, value in gains.items() if value)
    if len(known) < len(gains):
        return ["-"] * 3
    ends = (f"{gain(value)} `{name}`" for value, name in (known[0], known[-1]))
    return [gain(geometric_mean(value for value, _ in known)), *ends]


def _pairs(
    figures: ShippedFigures, measures: Sequence[Measure], shows_public: bool = True
) -> list[Row]:
    """For each algorithm our core, and under it the public one's variants that are ever best."""

    def cells(side: Side) -> list[str]:
        cycles = (side.cycles_per_block, side.latency_cycles, side.period_cycles)
        counts = ", ".join(number(each, "g") for each in cycles)
        return [whole(side.slices), number(side.fmax_mhz, ".1f"), counts]

    headings = ["Core", "Slices", "MHz", "Cycles: block, 64 bytes, period"]
    rows: list[Row] = [[*headings, *(measure.name for measure in measures)]]
    for name in CONTEST:
        if ours := measures[0].ours(figures, name):
            gains = (gain(measure.gain(figures, name)) for measure in measures)
            rows.append([f"`{ours.core}`", *cells(ours), *gains])
        rivals = dict.fromkeys(measure.theirs(name) for measure in (*PER_SLICE, *SPEED))
        for theirs in rivals if shows_public else ():
            rows.append([f"↳ {theirs.label}", *cells(theirs), *[""] * len(measures)])
    return rows
