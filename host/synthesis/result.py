"""One core's figures on one target, and where they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any, Self

import msgspec

from boards.tools.synthesis.job import Outcome, Settings, Status
from host.results.rows import Positive, as_json


@dataclass(frozen=True)
class SearchRun:
    """One point of a search."""

    settings: Settings
    status: Status
    area: float | None
    fmax_mhz: float | None


@dataclass(frozen=True, kw_only=True)
class Synthesis(Outcome):
    """The best outcome of a request, with the cycles that were measured in the same scope.

    method           : How far the flow went: `mapped`, `routed`, `pre-layout` or `vendor`.
    area_unit        : `slice` if the design was placed, else `LUT` or `GE`.
    link             : `None` outside the scope `link`.
    library          : The name and hash of the user's Liberty file, if there was one.
    design_hash      : Of the Verilog that was both simulated and synthesised.
    revision         : Names the core's sources, alike in every scope.
    pads             : Whether the measured design pads.
    streams          : Messages in flight.
    cycles_per_block : Averaged over all of them. `single_cycles_per_block` is for one.
    latency_cycles   : For one 64-byte message, from its first word to the digest's last.
    period_cycles    : From one such message's first word to the next one's, without a pause.
    runs             : Every run of the search, in order.
    """

    core: str
    target: str
    method: str
    area_unit: str
    scope: str
    link: str | None
    library: str | None = None
    design_hash: str
    revision: str | None = None
    pads: bool | None = None
    streams: int
    block_bits: int
    cycles_per_block: Positive
    single_cycles_per_block: Positive
    latency_cycles: int | None = None
    period_cycles: float | None = None
    runs: Sequence[SearchRun] = field(default_factory=list)

    @property
    def algorithm(self) -> str:
        return self.core.partition(":")[0]

    @property
    def device(self) -> str | None:
        return self.settings.device

    @property
    def technology(self) -> str:
        return self.library or self.target

    @property
    def view(self) -> str:
        return f"{self.scope} ({self.link})" if self.link else self.scope

    @property
    def times_ports(self) -> bool:
        """Whether logic next to a port counts in the Fmax. Vivado's rows without slices lack it."""
        return self.method != "vendor" or (self.target == "vivado" and self.slices is not None)

    @property
    def source(self) -> str:
        """The `method`, for a reader."""
        return self.method if self.times_ports else f"{self.method} register-to-register"

    @property
    def throughput_mbps(self) -> float | None:
        """For long messages, through the scope's interface."""
        return self._mbps(self.cycles_per_block)

    @property
    def single_throughput_mbps(self) -> float | None:
        return self._mbps(self.single_cycles_per_block)

    @property
    def throughput_per_area(self) -> float | None:
        """Mbit/s for each `area_unit`. It compares cores on one target only."""
        return self.throughput_mbps / self.area if self.throughput_mbps and self.area else None

    @property
    def latency_ns(self) -> float | None:
        return self.latency_cycles and self.fmax_mhz and 1000 * self.latency_cycles / self.fmax_mhz

    @property
    def median_fmax_mhz(self) -> float | None:
        """Of the runs that reached an Fmax."""
        reached = [run.fmax_mhz for run in self.runs if run.fmax_mhz is not None]
        return round(median(reached), 2) if reached else self.fmax_mhz

    def to_json(self) -> dict[str, Any]:
        derived = (
            *("algorithm", "device", "throughput_mbps", "single_throughput_mbps"),
            *("throughput_per_area", "latency_ns", "median_fmax_mhz"),
        )
        first = {"core": self.core, "target": self.target}
        return first | as_json(self, *derived)

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> Self:
        return msgspec.convert(entry, cls)

    def _mbps(self, cycles_per_block: float) -> float | None:
        return self.fmax_mhz and self.block_bits * self.fmax_mhz / cycles_per_block
