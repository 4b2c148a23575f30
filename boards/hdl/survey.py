"""Finding the top among a heap of sources, and the files that it needs, by the names in them."""

import re
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from boards.hdl.files import Files
from boards.hdl.gathering import no_such_top, verilog_modules
from boards.hdl.includes import units_declared
from boards.hdl.vhdl.text import Text
from crypto_fpga.external.sources import Project, is_vhdl

_FOR_TESTS = re.compile(r"(?i)(^|[/_])(tb|tests?|(test)?bench|sim|dv|verif)[/_.]")


class _Source(NamedTuple):
    """`units` and `words` are in small letters. `tops` are the units that have ports."""

    units: set[str]
    tops: list[str]
    words: set[str]
    included: set[str]


def narrowed(project: Project) -> list[Project]:
    """A project for its top or, if it has none, for each possible one: the largest first."""
    files = Files(project)
    sources = {name: _survey(name, files.text(name)) for name in project.sources}
    included = {name for source in sources.values() for name in source.included}

    def needed_by(top: str) -> list[str]:
        # A file without units that nothing includes may hold macros for any other.
        found = {
            name
            for name, source in sources.items()
            if not (source.units or source.included or PurePosixPath(name).name in included)
        }
        words, inside = {top.lower()}, set[str]()
        while fresh := {
            name
            for name, source in sources.items()
            if name not in found and (source.units & words or PurePosixPath(name).name in inside)
        }:
            found |= fresh
            words.update(*(sources[name].words for name in fresh))
            inside.update(*(sources[name].included for name in fresh))
        return [
            name for name in sources if name in found and PurePosixPath(name).name not in inside
        ]

    tops = list(dict.fromkeys(top for source in sources.values() for top in source.tops))
    if project.top:
        if project.top.lower() not in map(str.lower, tops):
            raise no_such_top(project, "module or entity", tops)
        tops = [project.top]
    if not tops:
        raise project.error("The sources hold no module or entity with ports.")
    projects = []
    for top in tops:
        names = needed_by(top)
        libraries = {
            library: kept
            for library, members in project.libraries.items()
            if (kept := [name for name in members if name in names])
        }
        projects.append(replace(project, top=top, sources=names, libraries=libraries))
    # What stands in a folder for tests may have ports too.
    shipped = {
        top for name, it in sources.items() if not _FOR_TESTS.search(name) for top in it.tops
    }
    # Within one file, a top usually comes after its parts.
    return sorted(projects, key=lambda each: (each.top in shipped, len(each.sources)))[::-1]


def _survey(name: str, source: str) -> _Source:
    if is_vhdl(name):
        text = Text(source)
        parts = text.find(r"\b(?:architecture\s+\w+\s+of|package\s+body)\s+(\w+)")
        tops = [unit for unit in text.units("entity") if text.interface(unit, "port")]
        # A package that only declares components does not need their files.
        used = re.sub(
            r"(?s)\bcomponent\s+\w+\s+(?:is|generic|port)\b.*?\bend\s+component\b[^;]*;",
            "",
            text.code,
        )
        units = {*text.units(), *(part[1] for part in parts)}
        return _Source(units, tops, set(re.findall(r"\w+", used)), set())
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)
    tops = [
        module
        for module, text in verilog_modules(code).items()
        if re.search(
            r"\boutput\b|\w\.\w+\s+\w+\s*[,)]", re.split(r"\b(?:task|function)\b", text)[0]
        )
    ]
    included = {PurePosixPath(path).name for path in re.findall(r'`include\s*"([^"]*)"', code)}
    units = {unit.lower() for unit in units_declared(code)}
    return _Source(units, tops, set(re.findall(r"\w+", code.lower())), included)
