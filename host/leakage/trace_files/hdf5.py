"""HDF5, with a data set for each array. Ours are at the root."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import Any

import h5py
from numpy.typing import NDArray

from host.leakage.trace_files.names import find

_CHUNK_BYTES = 1 << 16


@contextmanager
def opened(path: Path, wanted: Sequence[str]) -> Iterator[list[Any]]:
    with h5py.File(path, "r") as file:
        paths = list(file)
        file.visit(paths.append)
        names = [name for name in dict.fromkeys(paths) if isinstance(file.get(name), h5py.Dataset)]
        yield [file[find(name, names)] for name in wanted]


class _Disk(FileIO):
    """HDF5 crashes when a write fails. So it is not told, and `check` raises the error for it."""

    _error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._error = error
        return memoryview(data).nbytes

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._error = error
            return 0

    def check(self) -> None:
        if self._error:
            raise self._error


@contextmanager
def created(path: Path) -> Iterator[Any]:
    with _Disk(path, "w+") as disk:
        file = h5py.File(disk, "w")

        def write(columns: Mapping[str, NDArray[Any]]) -> None:
            for name, rows in columns.items():
                if name not in file:
                    # A chunk cannot be empty, nor larger than a data set of a fixed size.
                    row = [max(size, 1) for size in rows.shape[1:]]
                    chunks = max(_CHUNK_BYTES // max(rows[0].nbytes, 1), 1), *row
                    file.create_dataset(name, data=rows[:0], maxshape=(None, *row), chunks=chunks)
                file[name].resize(len(file[name]) + len(rows), axis=0)
                file[name][-len(rows) :] = rows
                disk.check()

        try:
            yield write
        except BaseException:
            with suppress(OSError, RuntimeError):
                file.close()
            raise
        file.close()
        disk.check()
