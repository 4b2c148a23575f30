"""The public cores that ours are set against, from `public_cores.csv`."""

import csv
from functools import cache
from pathlib import Path

import msgspec

from crypto_fpga.catalog import find_algorithm
from host.measurement import Scope


class PublicCore(msgspec.Struct, frozen=True, kw_only=True):
    """One row. It has the names of a `Synthesis`, so that tables treat the two alike.

    parameters      : Of the core's source, where it has several variants.
    wide_luts       : Mapped without the flow's `-nowidelut`, so that LUTs may be joined in a slice.
    fmax_mhz        : Zero on a target that is only mapped.
    settings, tools : Those of the run, as `NAME=VALUE` between spaces.
    """

    algorithm: str
    target: str
    name: str
    parameters: str = ""
    wide_luts: bool = False
    pads: bool
    slices: float | None = None
    luts: float | None = None
    area_ge: float | None = None
    fmax_mhz: float = 0
    cycles_per_block: float
    latency_cycles: float
    period_cycles: float | None = None
    settings: str
    tools: str

    @property
    def label(self) -> str:
        mapping = "wide LUTs" if self.wide_luts else ""
        return ", ".join(filter(None, (self.name, self.parameters, mapping)))

    @property
    def area(self) -> float:
        return self.slices or self.area_ge or 0

    @property
    def throughput_mbps(self) -> float:
        return find_algorithm(self.algorithm).block_bits * self.fmax_mhz / self.cycles_per_block

    @property
    def throughput_per_area(self) -> float:
        return self.throughput_mbps / self.area

    @property
    def latency_ns(self) -> float:
        return 1000 * self.latency_cycles / self.fmax_mhz


@cache
def all_public_cores() -> list[PublicCore]:
    with Path(__file__).with_name("public_cores.csv").open(newline="", encoding="utf-8") as file:
        rows = [{name: cell for name, cell in row.items() if cell} for row in csv.DictReader(file)]
    return msgspec.convert(rows, list[PublicCore], strict=False)


def public_cores(algorithm: str, target: str) -> list[PublicCore]:
    rows = all_public_cores()
    return [each for each in rows if (each.algorithm, each.target) == (algorithm, target)]


def like_scope(algorithm: str) -> Scope:
    """The scope that holds what the algorithm's public cores hold."""
    pads = any(each.pads for each in all_public_cores() if each.algorithm == algorithm)
    return Scope.AXIS if pads else Scope.FIFO
