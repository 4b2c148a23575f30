"""NumPy's archives. `numpy.load` and `numpy.savez` would hold a whole array, so this streams."""

import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from host.leakage.trace_files.names import find


class _Rows:
    """An array in an archive, whose slices are read in order."""

    def __init__(self, stream: IO[bytes], stack: ExitStack):
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        self.shape, is_by_column, self.dtype = read_header(stream)
        self._stream, self._columns = stream, None
        if is_by_column and not self.dtype.hasobject:
            # Its rows are spread over the whole array, and an archive cannot seek.
            copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(stream, copy)
            copy.flush()
            self._columns = np.memmap(copy, self.dtype, "r", shape=self.shape, order="F")

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        if self._columns is not None:
            return np.array(self._columns[rows], order="C")
        shape = rows.stop - rows.start, *self.shape[1:]
        data = self._stream.read(math.prod(shape) * self.dtype.itemsize)
        return np.frombuffer(data, self.dtype).reshape(shape)


@contextmanager
def opened(path: Path, wanted: Sequence[str]) -> Iterator[list[_Rows]]:
    with ZipFile(path) as archive, ExitStack() as stack:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        streams = [archive.open(members[find(name, members)]) for name in wanted]
        yield [_Rows(stack.enter_context(stream), stack) for stream in streams]


@contextmanager
def created(path: Path) -> Iterator[Any]:
    """An array's header has its length, so the rows wait in files of their own until the end."""
    count = 0
    spools: dict[str, tuple[IO[bytes], NDArray[Any]]] = {}

    def write(columns: Mapping[str, NDArray[Any]]) -> None:
        nonlocal count
        for name, rows in columns.items():
            if name not in spools:
                spools[name] = TemporaryFile(dir=path.parent), rows[:0].copy()  # noqa: SIM115
            spools[name][0].write(rows.tobytes())
        count += len(rows)

    try:
        yield write
        with ZipFile(path, "w") as archive:
            for name, (spool, like) in spools.items():
                shape, kind = (count, *like.shape[1:]), npy.dtype_to_descr(like.dtype)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    header = {"descr": kind, "fortran_order": False, "shape": shape}
                    npy.write_array_header_1_0(member, header)
                    spool.seek(0)
                    shutil.copyfileobj(spool, member)
    finally:
        for spool, _ in spools.values():
            # On a full disk, closing fails as the write before it did.
            with suppress(OSError):
                spool.close()
