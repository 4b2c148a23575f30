"""The result of a leakage test, and its form in the store."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from host.leakage.request import MAX_ORDER, Request
from host.results.rows import as_json
from host.results.store import Json, Run

STORED_POINTS = 2000

_Number = Annotated[float, msgspec.Meta(gt=-1e30, lt=1e30)]
_Size = Annotated[int, msgspec.Meta(gt=0)]
_Some = msgspec.Meta(min_length=1)


class RegisterLeak(msgspec.Struct):
    name: str
    max_t: _Number
    cycles: list[int]


class LeakingProbe(msgspec.Struct):
    cycle: int
    net: str
    relation: str


class Probing(msgspec.Struct):
    """What was probed.

    counted_bits : Sets of up to so many bits had a G-test.
    large_nets   : Those that see too many bits for any test but of their own level.
    """

    target: str
    cells: int
    traces: int
    cycles: int
    counted_bits: int
    large_nets: int

    @property
    def sentences(self) -> list[str]:
        sentences = [
            f"Single probes, with glitches and transitions, were put on {self.cells} cells of "
            f"{self.target} in {self.cycles} cycles, plain ports aside, for {self.traces} traces."
        ]
        if self.large_nets:
            sentences += [
                f"{self.large_nets} nets see so many bits that only their level was tested."
            ]
        return sentences


class Probed(NamedTuple):
    """obstacle : Why there is no `summary`, or why not all cycles were probed.
    waiting  : The cycles in which the core holds its plain digest, until that is read.
    """

    summary: Probing | None = None
    sets: int = 0
    probes: Sequence[LeakingProbe] = ()
    obstacle: str | None = None
    waiting: Sequence[int] = ()


class TraceCycles(msgspec.Struct):
    """The fewest and the most cycles of a trace in each class."""

    depends_on_secret: bool
    fixed: tuple[int, int]
    random: tuple[int, int]

    @property
    def sentence(self) -> str:
        fixed, random = (
            " to ".join(map(str, sorted({*each}))) for each in (self.fixed, self.random)
        )
        if self.depends_on_secret:
            return f"The cycle count depends on the secret: {fixed} fixed, {random} random."
        counts = fixed if fixed == random else f"{fixed} fixed, {random} random"
        return f"The cycle count does not depend on the secret: {counts}."


class Assessment(msgspec.Struct, kw_only=True):
    """A position is a cycle in simulation, from 0 at the first word, and else a sample's number.

    reference      : What finds the core or the file again.
    max_t          : The largest |t| of the first set, at `order`. `max_t_by_order` is from order 1.
    leaks          : Some test finds a leak. `None` if none does, and one is `untested`.
    untested       : What could not be tested, and why.
    probing_sets   : How many were tested. `None` in a result from a release that did not probe.
    probes         : Those that leak, the earliest first.
    t, positions   : For each sample.
    leaking        : The positions of the confirmed samples.
    left_out       : The cycles that are no samples.
    curve          : The largest |t| after so many traces.
    registers      : Those that leak, the worst first. `register_leaks` says how much and when.
    notes          : The method and its limits, in sentences.
    """

    core: str
    reference: str
    source: Literal["simulated", "board", "simulated board", "file"]
    design_hash: str | None = None
    revision: str | None = None
    request: Request | None = None
    order: Annotated[int, msgspec.Meta(ge=1, le=MAX_ORDER)]
    traces: _Size
    samples: Annotated[int, msgspec.Meta(ge=0)]
    max_t: _Number
    threshold: _Number
    leaks: bool | None
    untested: str | None = None
    probing_sets: int | None = None
    probes: list[LeakingProbe] = []
    probing: Probing | None = None
    max_t_by_order: Annotated[tuple[_Number, ...], msgspec.Meta(min_length=2)]
    registers: list[str] = []
    register_leaks: list[RegisterLeak] = []
    timing: TraceCycles | None = None
    leaking: list[int]
    left_out: list[int] = []
    notes: list[str] = []
    curve: Annotated[list[tuple[_Size, _Number]], _Some]
    positions: list[int]
    t: list[_Number]

    def __post_init__(self) -> None:
        if len(self.t) != len(self.positions):
            raise ValueError("its t values and their positions differ in number")
        if not (self.positions or self.left_out):
            raise ValueError("it has no sample")

    @property
    def unit(self) -> str:
        return "cycle" if self.source == "simulated" else "sample"

    @property
    def title(self) -> str:
        return ", ".join([self.core, *self.options])

    @property
    def options(self) -> list[str]:
        """All that tells this test from the core's others."""
        asked = self.request or Request()
        options = {
            "HMAC": asked.hmac,
            f"{asked.message_bytes} bytes": asked.message_bytes != Request.message_bytes,
            f"fixed {(asked.fixed or '')[:8]}": asked.fixed is not None,
            "both random": asked.both_random,
            "no masks": not asked.masks,
            "all nets": asked.nets,
            "all cycles": asked.all_cycles,
            "timed": asked.timed,
            "no probing": not asked.probing,
            f"noise {asked.noise:g}": asked.noise > 0,
        }
        return [name for name, is_set in options.items() if is_set]

    @property
    def method(self) -> str:
        """What the verdict rests on."""
        if self.source != "simulated":
            return "traces"
        asked = self.request or Request()
        counted = "timed nets" if asked.timed else "nets" if asked.nets else "registers"
        return f"{counted} and probes" if self.probing_sets else f"{counted} only"

    @property
    def verdict(self) -> str:
        order = f"{('first', 'second', 'third')[self.order - 1]}-order"
        figures = f"The largest |t| is {self.max_t:.1f}, and the threshold {self.threshold:.2f}."
        is_unconfirmed = self.max_t > self.threshold and not self.leaking
        if is_unconfirmed:
            figures += " A second set does not confirm it: take more traces."
        for lower, t in enumerate(self.max_t_by_order[: self.order - 1], 1):
            if t > self.threshold:
                figures += f" At order {lower} it is {t:.1f}, which is above that."
        if self.leaks is None:
            return f"No verdict. {self.untested}\n{figures}"
        if self.leaks:
            return " ".join([*self._findings(order), figures])
        tested = f"{self.traces} traces of {self.samples} {self.unit}s"
        if self.probing_sets:
            figures += f" No probe leaks, in {self.probing_sets} sets."
        return f"No {'confirmed ' if is_unconfirmed else ''}{order} leak in {tested}. {figures}"

    def _findings(self, order: str) -> Iterator[str]:
        if self.probes:
            cycles = spans(sorted({each.cycle for each in self.probes}))
            yield f"A first-order leak in the mapped netlist: probes leak in cycles {cycles}."
        if self.leaking:
            where = f"{len(self.leaking)} of {self.samples} {self.unit}s: {spans(self.leaking)}"
            yield f"A {order} leak in {self.traces} traces, in {where}."
        elif self.registers:
            yield f"A first-order leak in {self.registers[0]}, which the other registers drown."
        elif not self.probes:
            yield "The timing leaks."

    def thinned(self) -> list[tuple[int, float]]:
        """Positions with their t, few enough to store or draw. The peaks are among them."""
        places: Sequence[int] = range(len(self.t))
        if len(places) > STORED_POINTS:
            step = -(-2 * len(places) // STORED_POINTS)
            runs = (places[start : start + step] for start in places[::step])
            places = sorted(
                {end(run, key=self.t.__getitem__) for run in runs for end in (min, max)}
            )
        return [(self.positions[each], self.t[each]) for each in places]

    def to_json(self) -> Json:
        return as_json(self)

    def keep(self, run: Run | None) -> None:
        if run:
            run.add("leakage", {"core": self.reference}, [self.stored()])

    def stored(self) -> Json:
        """Rounded, since the last digits depend on the machine."""
        points = dict(self.thinned())
        thin = msgspec.structs.replace(self, positions=list(points), t=list(points.values()))
        entry: Json = _rounded(thin.to_json())
        return entry | {"request": self.request and vars(self.request)}


def spans(numbers: Sequence[int], most: int = 8) -> str:
    """Like `1-4, 7`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    shown = ", ".join(texts[:most])
    return f"{shown} and more" if len(texts) > most else shown


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, 3) if isinstance(value, float) else value
