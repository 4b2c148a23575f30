"""What a source file declares and what it names, read from its text alone."""

import re
from typing import NamedTuple

from boards.hdl.verilog_text import units_declared, units_named, verilog_modules, without_comments
from boards.hdl.vhdl.text import Text

_DEFINE = re.compile(r"`define[ \t]+(\w+)((?:\\\n|[^\n])*)")
_COMPONENT = re.compile(
    r"(?s)\bcomponent\s+\w+\s+(?:is|generic|port)\b.*?\bend\s+component\b[^;]*;"
)


class Survey(NamedTuple):
    """All names but those of `tops` and files are in small letters. A macro's starts with `.

    bodies  : VHDL units of which the file has an architecture or a package body.
    tops    : The units that have ports.
    names   : Those that stand where a unit's or a macro's does, unlike other `words`.
    is_unit : It has a module, package or the like, and not just macros and loose declarations.
    macros  : The names in each, which count only where it is used.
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
    macros: dict[str, set[str]]


def survey(source: str, is_vhdl: bool) -> Survey:
    strings = re.findall(r'"([\w./-]+\.\w+)"', source)
    return _of_vhdl(Text(source), strings) if is_vhdl else _of_verilog(source, strings)


def _of_vhdl(text: Text, strings: list[str]) -> Survey:
    tops = [unit for unit in text.units("entity") if text.interface(unit, "port")]
    # A package that only declares components does not need their files.
    names = set(re.findall(r"\w+", _COMPONENT.sub("", text.code)))
    return Survey(set(text.units()), text.bodies(), tops, names, [], strings, names, True, {})


def _of_verilog(source: str, strings: list[str]) -> Survey:
    code = without_comments(source)
    tops = [module for module, body in verilog_modules(code).items() if _has_outputs(body)]
    units = units_declared(code) | set(verilog_modules(code))
    is_unit = bool(units)
    macros: dict[str, set[str]] = {}
    for name, body in _DEFINE.findall(code):
        # It may stand for just the name of a module.
        macros.setdefault(f"`{name.lower()}", set()).update(_names(body), body.lower().split()[:1])
    names = _names(_DEFINE.sub("", code))
    if not is_unit:
        # Outside any module, so that other files see them.
        kinds = r"parameter|localparam|function|typedef"
        units = set(re.findall(rf"\b(?:{kinds})\b[^;=(]*?(\w+)\s*[;=(]", code))
    units |= macros.keys()
    included = re.findall(r'`include\s*"([^"]*)"', code)
    words = set(re.findall(r"\w+", code.lower()))
    return Survey(_small(units), set(), tops, names, included, strings, words, is_unit, macros)


def _has_outputs(module: str) -> bool:
    """Or a port that is an interface. The outputs of its tasks and functions do not count."""
    heading = re.split(r"\b(?:task|function)\b", module)[0]
    return bool(re.search(r"\boutput\b|\w\.\w+\s+\w+\s*[,)]", heading))


def _names(code: str) -> set[str]:
    macros = re.findall(r"`(?:(?:ifn?def|elsif)\s+)?(\w+)", code)
    return _small({*units_named(code), *(f"`{name}" for name in macros)})


def _small(names: set[str]) -> set[str]:
    return {name.lower() for name in names}
