"""From batches of traces to a verdict, whatever they came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from host.leakage.assessment import Assessment, TraceCycles
from host.leakage.statistics import Contrast, Floats, threshold
from protocol.errors import InputError

LEAST_IN_A_CLASS = 4
# From one point of the curve to the next, the traces grow by at least this factor.
_CURVE_STEP = 1.15


@dataclass(frozen=True)
class Tally:
    """Some traces, in a size that does not grow with their number.

    counted : The samples that are tested.
    cycles  : Of the traces' cycle counts, if they are known. `counts` has each class's values.
    """

    samples: Contrast
    counted: frozenset[int] | None = None
    cycles: Contrast | None = None
    counts: tuple[frozenset[int], frozenset[int]] = frozenset(), frozenset()

    @classmethod
    def of(
        cls,
        samples: NDArray[Any],
        is_fixed: NDArray[np.bool_],
        cycles: NDArray[Any],
        order: int,
        counted: NDArray[Any] | None = None,
    ) -> Self:
        return cls(
            Contrast.of(samples, is_fixed, max(order, 2)),
            None if counted is None else frozenset(np.flatnonzero(counted).tolist()),
            Contrast.of(cycles[:, None], is_fixed),
            (frozenset(cycles[is_fixed].tolist()), frozenset(cycles[~is_fixed].tolist())),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.samples + other.samples,
            None if self.counted is None else self.counted.union(other.counted or ()),
            self.cycles and other.cycles and self.cycles + other.cycles,
            (self.counts[0] | other.counts[0], self.counts[1] | other.counts[1]),
        )

    def timing(self) -> TraceCycles | None:
        """A count may also vary with a core's own randomness, and then does so in both classes."""
        if self.cycles is None:
            return None
        fixed, random = self.counts
        limit = threshold(2, self.cycles.smaller_class)
        differs = any(abs(self.cycles.t(order)[0]) > limit for order in (1, 2))
        depends = differs or (len(fixed) == 1 and random != fixed)
        return TraceCycles(depends, (min(fixed), max(fixed)), (min(random), max(random)))


@dataclass(frozen=True)
class Evidence:
    """What a whole set shows.

    ts        : By order, from 1 to at least 2, and by sample.
    varies    : By sample: whether it differs from trace to trace.
    positions : The samples that are tested.
    curve     : The largest |t| after so many traces.
    """

    order: int
    traces: int
    smaller_class: int
    ts: Floats
    varies: NDArray[np.bool_]
    positions: NDArray[np.intp]
    curve: list[tuple[int, float]]
    timing: TraceCycles | None

    @classmethod
    def of(cls, tallies: Iterable[Tally], order: int, on_traces: Callable[[int], object]) -> Self:
        """Tallies are added in their order, so the result is the same to the last bit."""
        curve: dict[int, float] = {}

        def note(samples: Contrast) -> None:
            if samples.smaller_class >= LEAST_IN_A_CLASS:
                curve[samples.traces] = float(np.abs(samples.t(order)).max())

        total: Tally | None = None
        for tally in tallies:
            total = tally if total is None else total + tally
            on_traces(total.samples.traces)
            if total.samples.traces >= _CURVE_STEP * max(curve, default=0):
                note(total.samples)
        if total is None or total.samples.smaller_class < LEAST_IN_A_CLASS:
            fixed = total.samples.fixed.count if total else 0
            random = total.samples.random.count if total else 0
            raise InputError(
                f"There are {fixed} fixed traces and {random} random ones. "
                f"Each class needs at least {LEAST_IN_A_CLASS}."
            )
        samples, counted = total.samples, total.counted
        note(samples)
        ts = np.array([samples.t(each + 1) for each in range(max(order, 2))])
        return cls(
            order=order,
            traces=samples.traces,
            smaller_class=samples.smaller_class,
            ts=ts,
            varies=(samples.fixed + samples.random).varies,
            positions=np.arange(ts.shape[1]) if counted is None else np.array(sorted(counted), int),
            curve=list(curve.items()),
            timing=total.timing(),
        )

    @staticmethod
    def joined(bands: Sequence["Evidence"]) -> "Evidence":
        """Of the same traces, each band with the samples after those of the last."""
        varies = np.hstack([each.varies for each in bands])
        return replace(
            bands[0],
            ts=np.hstack([each.ts for each in bands]),
            varies=varies,
            positions=np.arange(len(varies)),
            curve=[max(points) for points in zip(*(each.curve for each in bands))],
        )

    @property
    def t(self) -> Floats:
        t: Floats = self.ts[self.order - 1]
        return t

    @property
    def threshold(self) -> float:
        return threshold(len(self.positions), self.smaller_class)

    @cached_property
    def suspects(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.abs(self.t) > self.threshold)

    @property
    def flat(self) -> list[int]:
        """The positions that do not vary."""
        flat: list[int] = self.positions[~self.varies[self.positions]].tolist()
        return flat

    @property
    def emptiness(self) -> str | None:
        """Why these traces could show no leak, if they could not."""
        if not len(self.positions):
            return "A plain word crosses a port in every cycle, so all are left out."
        if not self.varies[self.positions].any():
            return "Every sample has the same value in all traces, or nearly: flat or clipped."
        return None

    def confirmed_by(self, *others: Floats, share: float = 1) -> list[int]:
        """The suspects at which each other t has the same sign, and this share of the threshold."""
        places = self.suspects
        for t in others:
            places = places[places < len(t)]
            places = places[t[places] * np.sign(self.t[places]) > share * self.threshold]
        confirmed: list[int] = places.tolist()
        return confirmed

    def assessment(
        self, leaking: list[int], untested: str | None, has_other_leak: bool = False, **more: Any
    ) -> Assessment:
        """`untested` says why there can be no pass."""
        largest = np.abs(self.ts).max(axis=1).tolist()
        leaks = bool(leaking or has_other_leak or (self.timing and self.timing.depends_on_secret))
        return Assessment(
            order=self.order,
            traces=self.traces,
            samples=len(self.positions),
            max_t=largest[self.order - 1],
            threshold=self.threshold,
            leaks=None if untested and not leaks else leaks,
            untested=untested,
            max_t_by_order=tuple(largest),
            timing=self.timing,
            leaking=leaking,
            curve=self.curve,
            positions=self.positions.tolist(),
            t=self.t[self.positions].tolist(),
            **more,
        )
