"""Finding a workload: a standard's parameter set by name, or a user's file."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Self

from boards.tools.cache import cached_value, source_hash
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.keys import plain, suggestion
from host.studies.workloads import ml_dsa, ml_kem, slh_dsa
from host.studies.workloads.calls import Calls, CallShape, shape_rows
from host.studies.workloads.calls_file import read_calls
from protocol.errors import InputError

STANDARDS: dict[str, ml_kem.MlKem | ml_dsa.MlDsa | slh_dsa.SlhDsa] = {
    **ml_kem.PARAMETER_SETS,
    **ml_dsa.PARAMETER_SETS,
    **slh_dsa.PARAMETER_SETS,
}


@dataclass(frozen=True)
class Workload:
    """`file` is the absolute path of the file that it came from, if any.

    All calls of the shapes in `common_block` begin with the same block, for each algorithm.
    """

    name: str
    calls: Calls
    file: str | None = None
    common_block: frozenset[CallShape] = frozenset()

    @cached_property
    def checksum(self) -> str:
        """Stored results are told apart by it, so its form must stay."""
        calls = {operation: shape_rows(counts) for operation, counts in self.calls.items()}
        return f"{zlib.crc32(json.dumps(calls, sort_keys=True).encode()):08x}"

    def on_cores(self, specs: Iterable[CoreSpec]) -> Self:
        """The calls as these cores get them.

        A caller that can restore a core's state hashes a common first block once in an operation.
        Each later call starts from the state after it, and so costs as much as one without it.
        """
        block_bytes = {
            spec.algorithm.name: spec.algorithm.block_bits // 8
            for spec in specs
            if spec.user and spec.user.restores_state
        }
        calls = {operation: counts.copy() for operation, counts in self.calls.items()}
        for counts, (algorithm, size) in product(calls.values(), block_bytes.items()):
            common = sorted(s for s in self.common_block & set(counts) if s.algorithm == algorithm)
            for shape in common:
                # One call of the first shape hashes the block.
                resumed = counts[shape] - 1 if shape == common[0] else counts[shape]
                counts[shape] -= resumed
                counts[shape._replace(input_bytes=shape.input_bytes - size)] += resumed
        return replace(self, calls={operation: +counts for operation, counts in calls.items()})

    def shapes(self, algorithm: str) -> list[CallShape]:
        every = {shape for counts in self.calls.values() for shape in counts}
        return sorted(shape for shape in every if shape.algorithm == algorithm)

    @property
    def algorithms(self) -> list[str]:
        return sorted({shape.algorithm for counts in self.calls.values() for shape in counts})


def find_workload(name: str | Path) -> Workload:
    """A parameter set such as `ml-kem-768`, or the calls in a CSV file."""
    for known in STANDARDS:
        if plain(known) == plain(str(name)):
            return _standard(known)
    path = Path(name)
    if path.exists() or path.suffix:
        return Workload(path.name, read_calls(path), str(path.resolve()))
    hint = (
        suggestion(str(name), STANDARDS) or f" Give a CSV file, or one of: {', '.join(STANDARDS)}."
    )
    raise InputError(f"Unknown workload {str(name)!r}.{hint}")


def _standard(name: str) -> Workload:
    """Cached, since the largest signature makes three million calls."""
    key = (name, source_hash(__package__))
    standard = STANDARDS[name]
    calls = cached_value("workload", key, standard.calls)
    if isinstance(standard, slh_dsa.SlhDsa):
        return Workload(name, calls, common_block=standard.shapes_with_common_block())
    return Workload(name, calls)
