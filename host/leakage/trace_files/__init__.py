"""Files of traces, read and written a few traces at a time. A suffix names the format."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from struct import error as StructError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from boards.tools.own_files import whole_file
from boards.tools.run import ToolMissingError
from host.leakage.schedule import batches
from protocol.errors import InputError

Chunk = tuple[NDArray[Any], NDArray[np.bool_]]
Write = Callable[[NDArray[Any], NDArray[np.bool_]], None]

# In a trace, and in the traces that are held at a time.
MAX_SAMPLES = 1 << 22
_MOST_ROWS = 4096
# The fourth power of a larger one would overflow.
_LARGEST_SAMPLE = 1e60
# Each has `opened(path)`, which gives the traces and the labels as arrays that are read in order,
# and `created(path)`, which gives a `Write`.
_FORMATS = {".npz": "npz", ".h5": "hdf5", ".hdf5": "hdf5", ".trs": "trs"}
# What the libraries raise for a file that is damaged, or of another kind.
_DAMAGE = (
    *(OSError, EOFError, ValueError, TypeError, LookupError, RuntimeError, SyntaxError),
    *(BadZipFile, StructError, zlib.error),
)


@contextmanager
def reading(path: Path) -> Iterator[tuple[int, Iterator[Chunk]]]:
    """The number of traces, and then the traces with whether each is of the fixed class."""
    module = _format(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    with ExitStack() as stack:
        with _explained(path):
            traces, labels = stack.enter_context(module.opened(path))
            _check_shapes(traces, labels)
        yield traces.shape[0], _chunks(path, traces, labels)


@contextmanager
def saving(path: Path, force: bool) -> Iterator[Write]:
    """The file appears at the end. After an error, it keeps its traces if it replaces none."""
    module = _format(path)
    failure, is_whole = None, False
    with whole_file(path, "traces", force) as partial, module.created(partial) as write:

        def noted(samples: NDArray[Any], is_fixed: NDArray[np.bool_]) -> None:
            nonlocal is_whole
            is_whole = False
            write(samples, is_fixed)
            is_whole = True

        try:
            yield noted
        except BaseException as error:
            if path.exists() or not is_whole:
                raise
            failure = error
    if failure:
        raise failure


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


def _check_shapes(traces: Any, labels: Any) -> None:
    if len(traces.shape) != 2 or traces.dtype.kind not in "biuf":
        raise InputError(
            f"`traces` must be real numbers, one row a trace, not {traces.dtype} of the shape "
            f"{traces.shape}."
        )
    if labels.shape[1:] not in ((), (1,)) or not labels.shape or labels.dtype.kind not in "biuf":
        raise InputError(
            f"`fixed` must be one boolean a trace, not {labels.dtype} of the shape {labels.shape}."
        )
    count, width = traces.shape
    if count != labels.shape[0]:
        hint = " A trace is a row: transpose `traces`." * (width == labels.shape[0])
        raise InputError(
            f"There are {count} traces, but {labels.shape[0]} labels in `fixed`.{hint}"
        )
    if not 0 < width <= MAX_SAMPLES:
        raise InputError(f"A trace has from 1 to {MAX_SAMPLES} samples, not {width}.")


def _chunks(path: Path, traces: Any, labels: Any) -> Iterator[Chunk]:
    count, width = traces.shape
    for _, start, size in batches(0, count, min(MAX_SAMPLES // width, _MOST_ROWS)):
        with _explained(path):
            samples, classes = traces[start : start + size], labels[start : start + size].ravel()
            for row in np.flatnonzero((classes != 0) & (classes != 1))[:1]:
                raise InputError(
                    f"The label of trace {start + row} is {classes[row]}. `fixed` must be true or "
                    "1 for the fixed class, and false or 0 for the random one."
                )
            if samples.dtype.kind == "f":
                is_sound = np.abs(samples).max(axis=1).astype(float) < _LARGEST_SAMPLE
                for row in np.flatnonzero(~is_sound)[:1]:
                    raise InputError(f"Trace {start + row} has a sample that is no finite number.")
        yield samples, classes == 1
