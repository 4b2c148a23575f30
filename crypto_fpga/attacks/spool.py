"""Arrays that are read many times, and together may be too large for the memory."""

import pickle
import weakref
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Spool(Generic[Item]):
    """A list in a temporary file that has no name. It gives its items one at a time."""

    def __init__(self, items: Iterable[Item] = ()):
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = [0]
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        self._file.seek(self._starts[-1])
        pickle.dump(item, self._file)
        self._starts.append(self._file.tell())

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts[:-1]:
            self._file.seek(start)
            yield pickle.load(self._file)
