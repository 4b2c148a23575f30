"""What a verification found."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from host.measurement import Setup
from host.verify.diagnosis import Mismatch
from host.verify.difference.finding import FirstDifference


@dataclass(slots=True)
class Case:
    """One known answer, at a `place` such as "line 8". It passed unless it says why not."""

    file: str
    place: str
    skip_reason: str | None = None
    failure: Mismatch | None = None


@dataclass
class Verdict:
    """The counts so far.

    shortest    : The failure with the shortest message.
    stress_runs : Power-ups after which the vectors ran again at the core's own ports.
    progress    : From 0 to 1.
    remarks     : What else one must know of what was tested.
    cases       : Each known answer. Random messages are not kept.
    """

    setup: Setup
    passed: int = 0
    failed: int = 0
    skip_reasons: Counter[str] = field(default_factory=Counter)
    shortest: Mismatch | None = None
    latest: Mismatch | None = None
    progress: float = 0
    stress_runs: int = 0
    remarks: list[str] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list, repr=False)

    @property
    def skipped(self) -> int:
        return self.skip_reasons.total()

    def fail(self, mismatch: Mismatch) -> None:
        self.failed += 1
        self.latest = mismatch
        if self.shortest is None or mismatch.message.bits < self.shortest.message.bits:
            self.shortest = mismatch

    @property
    def first_difference(self) -> FirstDifference | None:
        """That of the shortest failure."""
        return self.shortest.first_difference if self.shortest else None

    def to_json(self) -> dict[str, Any]:
        return vars(self.setup) | {
            "passed": self.passed,
            "failed": self.failed,
            "skipped": self.skipped,
            "skip_reasons": dict(self.skip_reasons),
            "stress_runs": self.stress_runs,
            "remarks": self.remarks,
            "first_difference": self.first_difference and self.first_difference.to_json(),
            "shortest_failure": self.shortest and self.shortest.to_json(),
        }


OnVerdict = Callable[[Verdict], object]
