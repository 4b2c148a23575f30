"""Joining Verilog sources, and the files that they include, into one text.

slang's preprocessor reports which file each `include` opened, and that file takes its place.
All else stays as written, so macros, `ifdef` and pragmas still reach each tool.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from boards.hdl.files import Files, as_text
from boards.hdl.verilog_text import units_declared, units_named

MAX_INCLUDE_DEPTH = 16
# The macros that each kind of tool defines by itself. The simulator comes first.
TOOL_MACROS = (("VERILATOR", "verilator", "SYSTEMVERILOG"), ("SYNTHESIS", "YOSYS"))


class _Place(NamedTuple):
    """One reading of a file: its name, and the bytes that asked for it in its `parent`."""

    name: str
    parent: "_Place | None" = None
    span: tuple[int, int] = (0, 0)


def joined_verilog(files: Files) -> str:
    """The sources, and the modules and packages that they name from the `include` folders."""
    project = files.project
    data = {name: files.read(name) for name in project.verilog}
    by_stem = {
        path.stem: posixpath.join(folder, path.name)
        for folder in reversed(project.include)
        for path in sorted((project.folder / folder).glob("*.*v"))
        if path.suffix in (".v", ".sv")
    }
    while True:
        text = _joined(files, data)
        count = len(data)
        waiting = units_named(text) if by_stem else []
        declared = units_declared(text) if waiting else set()
        while waiting:
            unit = waiting.pop()
            if unit not in declared and (name := by_stem.pop(unit, None)):
                source = files.text(name)
                if unit in units_declared(source):
                    data[name] = files.read(name)
                    waiting += units_named(source)
        if len(data) == count:
            return text


def _joined(files: Files, data: dict[str, bytes]) -> str:
    project = files.project
    order = _packages_first(data)
    # For each place, and each `include` in it: the file that each kind of tool opens there.
    opened: dict[_Place, dict[tuple[int, int], list[str]]] = defaultdict(lambda: defaultdict(list))
    if any(b"`include" in source for source in data.values()):
        for macros in TOOL_MACROS:
            for place in _included(files, order, macros):
                assert place.parent
                names = opened[place.parent][place.span]
                if place.name and place.name not in names:
                    names.append(place.name)

    def expanded(place: _Place) -> str:
        source = data[place.name] if place.parent is None else files.read(place.name)
        parts, done, line = [files.line_directive(1, place.name)], 0, 1
        for span, names in sorted(opened[place].items()):
            inner = [expanded(_Place(name, place, span)) for name in names]
            if len(inner) > 1:
                inner = ["`ifdef VERILATOR\n", inner[0], "`else\n", inner[1], "`endif\n"]
            line += as_text(source[done : span[1]]).count("\n")
            parts += [as_text(source[done : span[0]]), "\n", *inner, "\n"]
            parts.append(files.line_directive(line, place.name))
            done = span[1]
        return "".join([*parts, as_text(source[done:]), "\n"])

    defines = [f"`define {name} {value}\n" for name, value in project.defines.items()]
    return "".join(defines + [expanded(_Place(name)) for name in order])


def _included(files: Files, order: list[str], macros: tuple[str, ...]) -> Iterator[_Place]:
    """The name is empty where a guard kept a file from being read again."""
    import pyslang

    project = files.project
    options = pyslang.parsing.PreprocessorOptions()
    options.predefines = [*macros, *(f"{name}={value}" for name, value in project.defines.items())]
    options.additionalIncludePaths = [project.folder / each for each in (".", *project.include)]
    options.undefines = ["__slang__"]
    options.maxIncludeDepth = MAX_INCLUDE_DEPTH
    manager = pyslang.SourceManager()
    buffers = [manager.readSource(project.folder / name) for name in order]
    tree = pyslang.syntax.SyntaxTree.fromBuffers(buffers, manager, pyslang.Bag([options]))
    places = {buffer.id.id: _Place(name) for buffer, name in zip(buffers, order)}

    def where(location: Any) -> str:
        location = manager.getFullyExpandedLoc(location)
        return f"{places[location.buffer.id].name}:{manager.getLineNumber(location)}"

    faults = {fault.code: fault for fault in tree.diagnostics}
    missing = {
        fault.args[0]
        for fault in tree.diagnostics
        if fault.code == pyslang.Diags.CouldNotOpenIncludeFile
    }
    for directive in tree.getIncludeDirectives():
        first, last = directive.syntax.sourceRange.start, directive.syntax.sourceRange.end
        if manager.isMacroLoc(first) and not _is_whole_macro(manager, first):
            raise project.error(
                f"{where(first)}: This macro holds an `include and more. Give the `include a macro "
                "or a line of its own."
            )
        while manager.isMacroLoc(last):
            last = manager.getExpansionRange(last).end
        first = manager.getFullyExpandedLoc(first)
        parent, span = places[first.buffer.id], (first.offset, last.offset)
        if directive.buffer:
            path = manager.getFullPath(directive.buffer.id)
            name = os.path.relpath(path, project.folder.resolve())
            places[directive.buffer.id.id] = _Place(name, parent, span)
            yield places[directive.buffer.id.id]
        elif directive.path not in missing:
            yield _Place("", parent, span)
        # The tool that needs a missing file says so.
    if fault := faults.get(pyslang.Diags.ExceededMaxIncludeDepth):
        raise project.error(
            f"{where(fault.location)}: Files include each other more than {MAX_INCLUDE_DEPTH} "
            "deep. One that includes itself needs an `ifndef guard."
        )


def _is_whole_macro(manager: Any, include: Any) -> bool:
    place = manager.getFullyOriginalLoc(include)
    source = manager.getFullPath(place.buffer).read_bytes()
    before = source[source.rfind(b"`define", 0, place.offset) : place.offset]
    return bool(
        re.fullmatch(rb"`define\s+\w+(\([^)]*\))?[\s\\]*", before)
        and re.match(rb'`include\s*(`?"[^"]*"|\S+)[ \t\r]*(//|\n|\Z)', source[place.offset :])
    )


def _packages_first(data: dict[str, bytes]) -> list[str]:
    """The files in their order, but a package's file before the first that uses it."""
    homes = {
        package: name
        for name, source in data.items()
        for package in re.findall(rb"(?m)^[ \t]*package\s+(\w+)\s*;", source)
    }
    order: list[str] = []
    seen: set[str] = set()

    def add(name: str) -> None:
        if name not in seen:
            seen.add(name)
            code = re.sub(rb"//.*", b"", data[name]) if homes else b""
            for package in re.findall(rb"\b(\w+)\s*::", code):
                add(homes.get(package, name))
            order.append(name)

    for name in data:
        add(name)
    return order
