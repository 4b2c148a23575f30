"""One row of a comparison."""

from typing import NamedTuple

from msgspec import Struct

from host.metrics import latency_us
from host.results.names import DesignId
from host.results.rows import Amount, Count, Positive, Size, as_json
from host.results.store import Json


class Contest(NamedTuple):
    """Figures can be compared only if they have all of this in common."""

    target: str
    link: str
    message_bits: int | None
    workload: str | None
    checksum: str | None
    algorithms: tuple[str, ...]


class Figures(Struct, kw_only=True):
    """One core's figures for a message, or for one operation. All are of one netlist.

    algorithms : In a workload, those whose calls are counted. `other_algorithms` are the rest.
    link       : As it was asked for. `own_link` is the design's, or `None` at its ports.
    reason     : Why the flow gave no area or no Fmax.

    The rest are as in `Synthesis`.
    """

    core: str
    operation: str | None = None
    cycles: Size
    fmax_mhz: Positive | None
    area: Amount | None
    area_unit: str
    energy_nj: Positive | None
    message_bits: Count | None = None
    output_bits: Size | None = None
    workload: str | None = None
    checksum: str | None = None
    algorithms: tuple[str, ...] = ()
    other_algorithms: tuple[str, ...] = ()
    target: str
    method: str
    link: str
    own_link: str | None
    scope: str
    pads: bool | None
    design_hash: str
    revision: str | None
    reason: str | None = None
    tools: dict[str, str] = {}

    @property
    def contest(self) -> Contest:
        return Contest(*(getattr(self, name) for name in Contest._fields))

    @property
    def time_us(self) -> float | None:
        return latency_us(self.cycles, self.fmax_mhz)

    @property
    def area_time(self) -> float | None:
        """In `area_unit`s times microseconds."""
        return self.area * self.time_us if self.area and self.time_us else None

    def design(self, reference: str) -> DesignId:
        view, revision = self.own_link or self.scope, self.revision or self.design_hash
        return DesignId(reference, self.core, view, self.design_hash, revision)

    def to_json(self) -> Json:
        return as_json(self) | {"time_us": self.time_us, "area_time": self.area_time}
