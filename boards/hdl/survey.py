"""What a source file declares and what it names, read from its text alone."""

import re
from typing import NamedTuple

from boards.hdl.gathering import verilog_modules
from boards.hdl.includes import units_declared, units_named
from boards.hdl.vhdl.text import Text


class Survey(NamedTuple):
    """All names but those of `tops` and files are in small letters. A macro's starts with `.

    bodies  : VHDL units of which the file has an architecture or a package body.
    tops    : The units that have ports.
    names   : Those that stand where a unit's or a macro's does, unlike other `words`.
    is_unit : It has a module, package or the like, and not just macros and loose declarations.
    strings : What may be the names of files: those that it includes, or reads as tables.
    """

    units: set[str]
    bodies: set[str]
    tops: list[str]
    names: set[str]
    included: list[str]
    strings: list[str]
    words: set[str]
    is_unit: bool


def survey(source: str, is_vhdl: bool) -> Survey:
    strings = re.findall(r'"([\w./-]+\.\w+)"', source)
    if is_vhdl:
        text = Text(source)
        bodies = text.find(r"\b(?:architecture\s+\w+\s+of|package\s+body)\s+(\w+)")
        tops = [unit for unit in text.units("entity") if text.interface(unit, "port")]
        # A package that only declares components does not need their files.
        used = re.sub(
            r"(?s)\bcomponent\s+\w+\s+(?:is|generic|port)\b.*?\bend\s+component\b[^;]*;",
            "",
            text.code,
        )
        names = set(re.findall(r"\w+", used))
        parts = {body[1] for body in bodies}
        return Survey(set(text.units()), parts, tops, names, [], strings, names, True)
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)
    tops = [
        module
        for module, body in verilog_modules(code).items()
        if re.search(
            r"\boutput\b|\w\.\w+\s+\w+\s*[,)]", re.split(r"\b(?:task|function)\b", body)[0]
        )
    ]
    units = units_declared(code) | set(verilog_modules(code))
    is_unit = bool(units)
    names = {*units_named(code), *re.findall(r"`\w+", code)}
    names |= {f"`{name}" for name in re.findall(r"`(?:ifn?def|elsif)\s+(\w+)", code)}
    # A macro may stand for the name of a module.
    names |= set(re.findall(r"`define\s+\w+[ \t]+(\w+)", code))
    if not is_unit:
        # Outside any module, so that other files see them.
        kinds = r"parameter|localparam|function|typedef"
        units = set(re.findall(rf"\b(?:{kinds})\b[^;=(]*?(\w+)\s*[;=(]", code))
    units |= {f"`{name}" for name in re.findall(r"`define\s+(\w+)", code)}
    included = re.findall(r'`include\s*"([^"]*)"', code)
    words = set(re.findall(r"\w+", code.lower()))
    return Survey(_small(units), set(), tops, _small(names), included, strings, words, is_unit)


def _small(names: set[str]) -> set[str]:
    return {name.lower() for name in names}
