"""What cores are compared on."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from boards.tools.synthesis.targets import find_target
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.keys import plain
from host.results.lengths import USUAL_BITS
from host.results.store import Json
from host.studies.workloads import Workload, find_workload
from host.synthesis.energy_result import EnergyRequest
from host.synthesis.request import Request, as_measured
from protocol.errors import InputError
from protocol.link import Link


@dataclass(frozen=True)
class Question:
    """A message or a workload, on one technology. One that cannot be answered is refused here.

    bits        : The message's length; by default 64 bytes.
    output_bits : Asked of the cores whose output extends; by default its usual length.
    workload    : A name like `ml-kem-768`, or a CSV file of calls, in place of a message.
    operation   : Only this one of the workload's operations.
    """

    bits: int | None = None
    output_bits: int | None = None
    workload: str | Path | None = None
    operation: str | None = None
    target: str = "asic180"
    link: Link = Link.PORTS

    def __post_init__(self) -> None:
        object.__setattr__(self, "target", find_target(self.target).name)
        if self.link not in list(Link):
            raise InputError(f"Unknown link {self.link!r}. Choose from: {', '.join(Link)}.")
        object.__setattr__(self, "link", Link(self.link))
        if self.workload is None:
            if self.operation:
                raise InputError("An operation belongs to a workload. Name one with --workload.")
            EnergyRequest([self.message_bits], output_bits=self.output_bits)
        elif self.bits is not None or self.output_bits is not None:
            raise InputError("A workload has its own lengths. Give a length or --workload.")
        elif self.calls and not self.operations:
            known = ", ".join(self.calls.calls)
            raise InputError(f"{self.calls.name} has no {self.operation!r}. It has: {known}.")

    @property
    def message_bits(self) -> int:
        return USUAL_BITS if self.bits is None else self.bits

    @cached_property
    def calls(self) -> Workload | None:
        return None if self.workload is None else find_workload(self.workload)

    @property
    def operations(self) -> list[str]:
        every = self.calls.calls if self.calls else ()
        return [each for each in every if plain(self.operation or each) == plain(each)]

    @property
    def algorithms(self) -> set[str]:
        """Those that its operations call."""
        calls = self.calls.calls if self.calls else {}
        return {shape.algorithm for each in self.operations for shape in calls[each]}

    @property
    def has_energy(self) -> bool:
        return find_target(self.target).area_unit == "GE"

    def left_out(self, algorithms: Collection[str]) -> tuple[str, ...]:
        return tuple(sorted(self.algorithms.difference(algorithms)))

    def output_of(self, spec: CoreSpec) -> int:
        """For the message. Only an output that extends has a choice."""
        asked = self.output_bits if spec.algorithm.output_block_bits else None
        return asked or spec.algorithm.digest_bits

    def netlist(self, spec: CoreSpec) -> Request:
        return as_measured(spec, self.link, self.target)

    def to_json(self, core: str) -> Json:
        calls = self.calls
        return {
            "core": core,
            "bits": None if calls else self.message_bits,
            "output_bits": self.output_bits,
            "workload": calls.name if calls and not calls.file else None,
            "file": calls and calls.file,
            "operation": self.operation,
            "target": self.target,
            "link": self.link.value,
        }

    @classmethod
    def from_json(cls, entry: Json) -> Self:
        names = ("bits", "output_bits", "operation", "target", "link")
        return cls(workload=entry["file"] or entry["workload"], **{n: entry[n] for n in names})
