"""Riscure's trace sets, in which each trace has a parameter for each array but `traces`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import trsfile
from numpy.typing import NDArray
from trsfile.parametermap import TraceParameterMap
from trsfile.traceparameter import BooleanArrayParameter, ByteArrayParameter

from host.leakage.trace_files.names import FIXED, TRACES, find
from protocol.errors import InputError

# What Riscure's own tools call a trace's class, and the names of its values 0 and 1.
_SET_INDEX, _SET_NAMES = "TVLA:SET_INDEX", ("TVLA:SET0", "TVLA:SET1")


class _Column:
    """One part of every trace, as an array."""

    def __init__(self, count: int, read: Any, part: Any):
        self._read, self._part = read, part
        first = self[0:1]
        self.shape, self.dtype = (count, *first.shape[1:]), first.dtype

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        return np.array([self._part(trace) for trace in self._read(rows.start, rows.stop)])


@contextmanager
def opened(path: Path, wanted: Sequence[str]) -> Iterator[list[_Column]]:
    with trsfile.open(str(path), "r", use_mmap=False, ignore_unknown_tags=True) as traces:
        if not len(traces):
            raise InputError("It holds no trace.")
        read = lru_cache(1)(lambda start, stop: traces[start:stop])
        yield [_Column(len(traces), read, _part(traces, name)) for name in wanted]


def _part(traces: Any, wanted: str) -> Any:
    """The function that takes it from a trace."""
    if wanted == TRACES:
        return lambda trace: trace.samples
    names = list(traces[0].parameters)
    indexes = [name for name in names if name.upper() == _SET_INDEX]
    if wanted == FIXED and indexes and FIXED not in map(str.lower, names):
        # Any other value stays wrong, and is refused.
        flip = int(_fixed_set(traces) == 0)
        return lambda trace: [int(each) ^ flip for each in trace.parameters[indexes[0]].value]
    name = find(wanted, names)
    return lambda trace: list(trace.parameters[name].value)


def _fixed_set(traces: Any) -> int:
    """1, unless the names of the sets say otherwise."""
    given = traces.get_headers().get(trsfile.Header.TRACE_SET_PARAMETERS) or {}
    named = {name.upper(): str(each.value).lower() for name, each in given.items()}
    first, second = (named.get(name, "") for name in _SET_NAMES)
    return 0 if "fix" in first or ("rand" in second and "rand" not in first) else 1


@contextmanager
def created(path: Path) -> Iterator[Any]:
    traces = trsfile.open(str(path), "w", use_mmap=False)

    def write(columns: Mapping[str, NDArray[Any]]) -> None:
        samples = columns[TRACES]
        is_real = samples.dtype.kind == "f"
        coding = trsfile.SampleCoding.FLOAT if is_real else trsfile.SampleCoding.INT
        beside = {name: rows for name, rows in columns.items() if name != TRACES and rows.size}
        labels = (
            TraceParameterMap({name: _parameter(rows[number]) for name, rows in beside.items()})
            for number in range(len(samples))
        )
        traces.extend([trsfile.Trace(coding, row, label) for row, label in zip(samples, labels)])

    try:
        yield write
    except BaseException:
        with suppress(OSError):
            traces.close()
        raise
    traces.close()


def _parameter(row: NDArray[Any]) -> Any:
    return ByteArrayParameter(row.tobytes()) if row.ndim else BooleanArrayParameter([bool(row)])
