"""The files, folders, lists and projects that a user names, as one heap of sources."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from host.new_core.file_list import LIST_SUFFIXES, read_file_list
from host.new_core.fusesoc_core import read_fusesoc
from host.new_core.heap import HEADER_SUFFIXES, SOURCE_SUFFIXES, Heap
from host.new_core.xeda_design import XEDA_SUFFIXES, read_xeda
from protocol.errors import InputError

SUFFIXES = (*SOURCE_SUFFIXES, *HEADER_SUFFIXES, *LIST_SUFFIXES, ".core", *XEDA_SUFFIXES)
MAX_FOLDER_ENTRIES = 200_000


def read_inputs(paths: Sequence[Path], top: str | None = None) -> Heap:
    """`top` wins over any that a project names."""
    heap = Heap()
    for path in paths:
        suffix = path.suffix.lower()
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if path.is_dir():
            _read_folder(path, heap)
        elif suffix == ".core":
            read_fusesoc(path, heap)
        elif suffix in XEDA_SUFFIXES:
            read_xeda(path, heap, top)
        elif suffix in LIST_SUFFIXES:
            read_file_list(path, heap)
        elif suffix in SUFFIXES:
            heap.add(path)
        else:
            raise InputError(f"{path} is no folder, and ends in none of {', '.join(SUFFIXES)}.")
    if not heap.sources:
        names = ", ".join(map(str, paths))
        raise InputError(" ".join([f"There is no Verilog or VHDL in {names}.", *heap.notes]))
    heap.top = top or heap.top
    return heap


def _read_folder(folder: Path, heap: Heap) -> None:
    entries = list(islice(folder.rglob("*"), MAX_FOLDER_ENTRIES + 1))
    if len(entries) > MAX_FOLDER_ENTRIES:
        raise InputError(
            f"{folder} holds over {MAX_FOLDER_ENTRIES:,} files. Name the folder of the sources."
        )
    for path in sorted(entries):
        if path.is_file():
            heap.add(path)
