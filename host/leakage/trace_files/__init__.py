"""Files of traces, read and written a few traces at a time. A suffix names the format.

A file is some arrays with a row for each trace: `traces`, and any of those in `names.py`.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import count
from pathlib import Path
from struct import error as StructError
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from boards.tools.own_files import whole_file
from boards.tools.run import ToolMissingError
from host.leakage.schedule import batches
from host.leakage.trace_files.names import FIXED, ROWS, TRACES
from protocol.errors import InputError

# The same few rows of each array, by its name.
Columns = Mapping[str, NDArray[Any]]
Write = Callable[[Columns], None]

# In a trace, and in the traces that are held at a time unless those are fewer than the least.
MAX_SAMPLES = 1 << 22
_LEAST_ROWS, _MOST_ROWS = 8, 4096
# The sixth power of a larger one would overflow.
_LARGEST_SAMPLE = 1e40
# Each has `opened(path, names)`, which gives those arrays to be read in order, and `created(path)`,
# which gives a `Write`.
_FORMATS = {".npz": "npz", ".h5": "hdf5", ".hdf5": "hdf5", ".trs": "trs"}
# What the libraries raise for a file that is damaged, or of another kind.
_DAMAGE = (
    *(OSError, EOFError, ValueError, TypeError, LookupError, RuntimeError, SyntaxError),
    *(BadZipFile, StructError, zlib.error),
)


class TraceFile(NamedTuple):
    """So many `traces` of so many `samples`. In `chunks`, `fixed` is booleans, the rest bytes."""

    traces: int
    samples: int
    chunks: Iterator[Columns]


@contextmanager
def reading(path: Path, beside: Sequence[str]) -> Iterator[TraceFile]:
    """The traces, and the arrays of these names `beside` them."""
    module, names = _format(path), [TRACES, *beside]
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    with ExitStack() as stack:
        with _explained(path):
            arrays = dict(zip(names, stack.enter_context(module.opened(path, names))))
            _check_shapes(arrays)
        traces, samples = arrays[TRACES].shape
        yield TraceFile(traces, samples, _chunks(path, arrays))


@contextmanager
def saving(path: Path, force: bool, keeps_part: bool = False) -> Iterator[Write]:
    """The file appears at the end, whole or not at all.

    With `keeps_part`, the traces before an error are kept. They never replace an earlier file, but
    then go beside it, as `NAME.part1.npz` or the like.
    """
    module, failure, is_whole = _format(path), None, False
    with whole_file(path, "traces", force) as partial:
        with ExitStack() as stack:
            with _unless_full(path):
                write = stack.enter_context(module.created(partial))

            def noted(columns: Columns) -> None:
                nonlocal is_whole
                is_whole = False
                with _unless_full(path):
                    write(columns)
                is_whole = True

            try:
                yield noted
            except BaseException as error:
                if not (keeps_part and is_whole):
                    raise
                failure = error
            with _unless_full(path):
                stack.close()
        if not is_whole:
            partial.unlink(missing_ok=True)
        elif failure and path.exists():
            places = (path.with_suffix(f".part{number}{path.suffix}") for number in count(1))
            partial.rename(next(each for each in places if not each.exists()))
    if failure:
        raise failure


@contextmanager
def _unless_full(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def _format(path: Path) -> Any:
    name = _FORMATS.get(path.suffix.lower())
    if name is None:
        raise InputError(f"Cannot tell a format from {path.name}. End it in .npz, .h5 or .trs.")
    try:
        return import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        raise ToolMissingError(
            f"{error.name} is not installed. Run: pip install 'sasebo-checker[traces]'"
        ) from None


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged, or no {path.suffix} file: {error}") from None


def _check_shapes(arrays: Mapping[str, Any]) -> None:
    for name, array in arrays.items():
        is_rows = len(array.shape) == 2
        if name == FIXED:
            is_rows = bool(array.shape) and array.shape[1:] in ((), (1,))
        if not is_rows or array.dtype.kind not in "biuf":
            raise InputError(
                f"`{name}` must be {ROWS[name]}, not {array.dtype} of the shape {array.shape}."
            )
    traces, width = arrays[TRACES].shape
    for name, array in arrays.items():
        if (rows := array.shape[0]) != traces:
            hint = " A trace is a row: transpose `traces`." if width == rows else ""
            unit = "labels" if name == FIXED else "rows"
            raise InputError(f"There are {traces} traces, but {rows} {unit} in `{name}`.{hint}")
    if not 0 < width <= MAX_SAMPLES:
        raise InputError(f"A trace has from 1 to {MAX_SAMPLES} samples, not {width}.")


def _chunks(path: Path, arrays: Mapping[str, Any]) -> Iterator[Columns]:
    traces, width = arrays[TRACES].shape
    most = min(max(MAX_SAMPLES // width, _LEAST_ROWS), _MOST_ROWS)
    for _, start, size in batches(0, traces, most):
        with _explained(path):
            chunk = {
                name: _checked(name, array[start : start + size], start)
                for name, array in arrays.items()
            }
        yield chunk


def _first(flags: Any) -> int | None:
    return int(flags.argmax()) if flags.any() else None


def _checked(name: str, rows: NDArray[Any], start: int) -> NDArray[Any]:
    if name == FIXED:
        classes = rows.ravel()
        if (row := _first((classes != 0) & (classes != 1))) is not None:
            raise InputError(
                f"The label of trace {start + row} is {classes[row]}. `fixed` must be true or "
                "1 for the fixed class, and false or 0 for the random one."
            )
        return classes.astype(bool)
    if name != TRACES:
        if (row := _first(~np.isin(rows, range(256)).all(axis=1))) is not None:
            raise InputError(f"Row {start + row} of `{name}` has a number that is no byte.")
        return rows.astype(np.uint8)
    if rows.dtype.kind == "f":
        largest = np.maximum(rows.max(axis=1), -rows.min(axis=1)).astype(float)
        if (row := _first(~(largest < _LARGEST_SAMPLE))) is not None:
            raise InputError(f"Trace {start + row} has a sample that is no finite number.")
    return rows
