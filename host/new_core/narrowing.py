"""Finding the top in a heap of sources, and just the files and folders that it needs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from boards.hdl.elaboration import modules_below
from boards.hdl.files import MAX_SOURCE_BYTES, Files, as_text
from boards.hdl.gathering import no_such_top
from boards.hdl.includes import joined_verilog
from boards.hdl.survey import Survey, survey
from boards.hdl.verilog_text import verilog_modules
from boards.tools.budget import Budget
from crypto_fpga.external.sources import Project, is_vhdl
from host.new_core.heap import HEADER_SUFFIXES, SOURCE_SUFFIXES, Heap
from protocol.errors import InputError

# What the heap lacks is looked for in its repository, or else so many folders further up.
_FOLDERS_UP = 2
_MOST_FOLDERS = 20_000
_FOR_TESTS = re.compile(r"(?i)(^|[/_])(tb|tests?|(test)?bench|sim|dv|verif)[/_.]")


def narrowed(heap: Heap, manifest: Path, budget: Budget) -> list["Top"]:
    """The heap's top or, if it has none, each possible one: the largest first."""
    shelf = _Shelf(heap, budget)
    tops = [(top, path) for path in heap.sources for top in shelf.survey(path).tops]
    if heap.top:
        named = [(top, path) for top, path in tops if top.lower() == heap.top.lower()]
        if not named:
            names = list(dict.fromkeys(top for top, _ in tops))
            raise no_such_top(Project(manifest, heap.top, []), "module or entity", names)
        tops = named
    if not tops:
        raise InputError(f"{manifest}: The sources hold no module or entity with ports.")
    root = os.path.commonpath(path.parent for path in heap.sources)
    ranked = []
    for name, path in tops:
        top = Top(shelf, name, path, manifest)
        # What stands in a folder for tests may have ports too.
        is_shipped = not _FOR_TESTS.search(path.relative_to(root).as_posix())
        ranked.append(((is_shipped, len(top.named_files().sources)), top))
    # Within one file, a top usually comes after its parts.
    return [top for _, top in sorted(ranked, key=lambda pair: pair[0])][::-1]


class _Shelf:
    """The heap's files and those around them, each read once and within the `budget`."""

    def __init__(self, heap: Heap, budget: Budget):
        self.heap, self.budget = heap, budget
        self._surveys: dict[Path, Survey] = {}
        self.homes: dict[str, list[Path]] = defaultdict(list)
        for path in heap.sources:
            for unit in self.survey(path).units | self.survey(path).bodies:
                self.homes[unit].append(path)
        self.loose = [
            path
            for path in heap.sources
            if not self.survey(path).is_unit and path.suffix.lower() not in HEADER_SUFFIXES
        ]

    def survey(self, path: Path) -> Survey:
        if path not in self._surveys:
            self.budget.check()
            try:
                with path.open("rb") as file:
                    text = as_text(file.read(MAX_SOURCE_BYTES))
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from None
            self._surveys[path] = survey(text, is_vhdl(path.name))
        return self._surveys[path]

    def homes_around(self, unit: str) -> list[Path]:
        """Files outside the heap that are named after a unit and declare it."""
        paths = (path for suffix in SOURCE_SUFFIXES for path in self.around.get(unit + suffix, ()))
        return [path for path in paths if unit in self.survey(path).units]

    @cached_property
    def around(self) -> dict[str, list[Path]]:
        """By name in small letters. Nearer folders are walked first, in case there are too many."""
        start = Path(os.path.commonpath(path.parent for path in self.heap.sources))
        ups = [start, *start.parents]
        last = next((n for n, up in enumerate(ups) if (up / ".git").exists()), _FOLDERS_UP)
        # A home folder, or one that all users share, is no project.
        ups = [up for up in ups[: last + 1] if len(up.parts) > 2 and up != Path.home()]
        found = defaultdict(list)
        for folder, names in islice(_walk([*self.heap.include, *ups]), _MOST_FOLDERS):
            for name in names:
                found[name.lower()].append(folder / name)
        return found


class Top:
    """A module or entity, and the files that it needs."""

    def __init__(self, shelf: _Shelf, name: str, source: Path, manifest: Path):
        self.name, self._source, self._manifest = name, source, manifest
        self._shelf, self._heap = shelf, shelf.heap
        self._files: list[Path] = []
        self._included: set[Path] = set()
        self._folders: list[Path] = []
        self._declared = {f"`{name.lower()}" for name in self._heap.defines}
        self._macros: dict[str, set[str]] = defaultdict(set)
        for macro, value in self._heap.defines.items():
            self._macros[f"`{macro.lower()}"].add(str(value).lower())
        # Each name, with the first file that has it.
        self._wanted: dict[str, Path] = {}
        self._met: set[str] = set()
        self._add(source)
        self._meet_all()

    def reading(self) -> AbstractContextManager[None]:
        """Holds the programs that read its sources to the budget that it was found with."""
        return self._shelf.budget.enforced()

    def project(self) -> Project:
        """Only the preprocessor knows the modules that macros name, and the `ifdef`s not taken."""
        project = self.named_files()
        if project.vhdl:
            return project
        while True:
            files = Files(project)
            needed = set(map(str.lower, modules_below(joined_verilog(files), project.top)))
            self._wanted = dict.fromkeys(needed, self._source) | self._wanted
            self._meet_all()
            before, project = project, self.named_files()
            if project == before:
                break

        def is_dead(name: str) -> bool:
            text = files.text(name)
            modules = set(map(str.lower, verilog_modules(text)))
            return bool(modules) and survey(text, False).units == modules and not modules & needed

        return replace(project, sources=[name for name in project.sources if not is_dead(name)])

    def _meet_all(self) -> None:
        while waiting := self._with_macros_expanded() - self._met:
            # Macros come last, since a file that is yet to be included may bring them.
            units = {name for name in waiting if not name.startswith("`")}
            for name in sorted(units or waiting):
                self._meet(name, self._wanted[name])
                self._met.add(name)

    def named_files(self) -> Project:
        """By the names in their text alone, which is quick."""
        heap, top, manifest = self._heap, self.name, self._manifest

        def name(path: Path) -> str:
            return Path(os.path.relpath(path, manifest.parent.resolve())).as_posix()

        order = {path: number for number, path in enumerate(heap.sources)}
        files = sorted(set(self._files) - self._included, key=lambda it: (order.get(it, -1), it))
        # A file of macros must come before its users, wherever a folder's listing has it.
        files.sort(key=lambda path: self._shelf.survey(path).is_unit)
        libraries = defaultdict(list)
        for path in files:
            if heap.sources.get(path, "work") != "work":
                libraries[heap.sources[path]].append(name(path))
        include = [name(folder) for folder in dict.fromkeys(self._folders)]
        sources = [name(path) for path in files]
        return Project(
            manifest, top, sources, dict(libraries), include, heap.defines, heap.parameters
        )

    def _add(self, path: Path) -> None:
        if path in self._files:
            return
        self._shelf.budget.check()
        self._files.append(path)
        found = self._shelf.survey(path)
        self._declared |= found.units
        self._wanted = dict.fromkeys(found.names, path) | self._wanted
        for macro, names in found.macros.items():
            self._macros[macro] |= names
        for wanted in found.included:
            if header := self._locate(wanted, path):
                self._included.add(header)
                self._add(header)
        settings = [*self._heap.defines.values(), *self._heap.parameters.values()]
        for wanted in {*found.strings, *(str(each).strip('"') for each in settings)}:
            if "." in wanted and wanted not in found.included and wanted not in self._heap.copies:
                self._locate(wanted, path)
        if not is_vhdl(path.name):
            self._meet_loose_declarations(path)

    def _with_macros_expanded(self) -> set[str]:
        for macro in self._macros.keys() & self._wanted:
            for name in self._macros[macro]:
                self._wanted.setdefault(name, self._wanted[macro])
        return set(self._wanted)

    def _meet(self, name: str, user: Path) -> None:
        """Add the nearest file that declares a name, in each VHDL library, and its bodies."""
        shelf, homes = self._shelf, self._shelf.homes.get(name, [])
        declaring = [home for home in homes if name in shelf.survey(home).units]
        if name.startswith("`"):
            # One that a module's file defines is that module's own business.
            declaring = [home for home in declaring if not shelf.survey(home).tops]
        else:
            declaring = [home for home in declaring if shelf.survey(home).is_unit]
            if not declaring and name not in self._declared:
                declaring = shelf.homes_around(name)
        by_library = defaultdict(list)
        for home in declaring:
            by_library[self._heap.sources.get(home, "work")].append(home)
        for alike in by_library.values():
            if name not in self._declared or len(by_library) > 1:
                self._add(_nearest(alike, user, name))
        for home in homes:
            if name not in shelf.survey(home).units:
                self._add(home)

    def _meet_loose_declarations(self, path: Path) -> None:
        """Types and parameters outside any module or package may be used under any name."""
        shelf = self._shelf
        for other in shelf.loose:
            if (shelf.survey(other).units - self._declared) & shelf.survey(path).words:
                self._add(other)

    def _locate(self, wanted: str, source: Path) -> Path | None:
        """A file that a source names. Its folder is noted, unless it is the source's own."""
        wanted = wanted.replace("\\", "/")
        for folder in (source.parent, *self._folders, *self._heap.include):
            if os.path.isfile(folder / wanted):  # noqa: PTH113
                if folder != source.parent:
                    self._folders.append(folder)
                return (folder / wanted).resolve()
        parts = Path(wanted).parts
        paths = self._shelf.around.get(Path(wanted).name.lower(), [])
        if paths := [path for path in paths if path.parts[-len(parts) :] == parts]:
            in_heap = [path for path in paths if path in self._heap.sources]
            path = _nearest(in_heap or paths, source)
            self._folders.append(path.parents[len(parts) - 1])
            return path.resolve()
        return None


def _nearest(paths: Iterable[Path], source: Path, stem: str = "") -> Path:
    def distance(path: Path) -> tuple[int, bool, int]:
        shared = len(Path(os.path.commonpath([path, source])).parts)
        return -shared, path.stem.lower() != stem, len(path.parts)

    return min(paths, key=distance)


def _walk(starts: Iterable[Path]) -> Iterator[tuple[Path, list[str]]]:
    """Each folder once, with its files. Hidden ones are passed over."""
    seen: set[str] = set()
    for start in starts:
        if str(start) in seen:
            continue
        for folder, inner, names in os.walk(start):
            seen.add(folder)
            inner[:] = sorted(
                name for name in inner if name[0] != "." and str(Path(folder, name)) not in seen
            )
            yield Path(folder), names
