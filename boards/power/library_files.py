"""From the files in which a cell library is shipped to the one text that every tool is given."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from boards.power.liberty_text import Group, parse, unit, without_comments
from boards.tools.cache import cached_value, source_hash
from protocol.errors import InputError

MAX_BYTES = 1 << 30
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# A cell with one of these is not for ordinary logic, although its function may fit.
_SPECIAL = ("dont_use", "is_isolation_cell", "is_level_shifter", "always_on", "pad_cell")
_UNITS = {
    "time_unit": "1ns",
    "voltage_unit": "1V",
    "capacitive_load_unit": "",
    "leakage_power_unit": "",
}


def read_file(path: Path, kind: str, *words: str) -> str:
    """A library's file, which every file of its `kind` shows by having `words`."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    try:
        opener = _OPENERS.get(path.suffix.lower(), open)
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            # Only comments hold anything but ASCII.
            text: str = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} holds more than {MAX_BYTES >> 30} GiB.")
    if not all(word in text for word in words):
        raise InputError(
            f"{path} is not a {kind} in plain text (ASCII or UTF-8), or in {', '.join(_OPENERS)}."
        )
    return text


def read_liberty(paths: Sequence[Path]) -> str:
    """One library with the ordinary cells of all the files. A file that is that already is kept."""
    texts = {path: read_file(path, "Liberty library", "library", "cell") for path in paths}
    first, *others = texts.values()
    if not others and not any(word in first for word in _SPECIAL):
        return first
    key = (list(texts.values()), source_hash(__package__))
    return cached_value("liberty", key, lambda: _joined([_File(*each) for each in texts.items()]))


class _File:
    def __init__(self, path: Path, text: str):
        self.path, self.text = path, without_comments(text)
        try:
            self.library = parse(self.text)
            values = self.library.values
            # What all files of one library must agree in.
            self.conditions: dict[str, float | None] = {}
            for name, default in _UNITS.items():
                written = values.get(name, default)
                self.conditions[name] = unit(written) if written else None
            for name in ("nom_voltage", "nom_temperature"):
                self.conditions[name] = self.library.number(name)
        except (ValueError, IndexError) as error:
            raise InputError(f"{path} is not a whole Liberty library: {error}.") from None
        # What stands between the groups: the library's own attributes.
        ends = [0, *(each.span.stop for each in self.library.groups)]
        starts = [*(each.span.start for each in self.library.groups), self.library.span.stop - 1]
        self.heading = re.sub(
            r"(?m)^[\s;]*\n", "", "\n".join(self.text[a:b] for a, b in zip(ends, starts))
        )


def _joined(files: Sequence[_File]) -> str:
    first = files[0]
    # By kind and name: each group's text, and its file.
    groups: dict[tuple[str, str], tuple[str, Path]] = {}
    for number, file in enumerate(files):
        for name, value in file.conditions.items():
            if value != first.conditions[name]:
                raise InputError(
                    f"{first.path} and {file.path} differ in {name}. Give the files of one library "
                    "at one corner."
                )
        # Each file has its own templates, often under the same names.
        clashing = [
            re.escape(each.name)
            for each in file.library.groups
            if each.kind.endswith("_template") and (each.kind, each.name) in groups
        ]
        template = re.compile(rf'\(\s*"?({"|".join(clashing)})"?\s*\)')
        for group in filter(_is_ordinary, file.library.groups):
            text, name = file.text[group.span], group.name
            if clashing:
                text = template.sub(rf"(\1_file{number})", text)
            if group.kind.endswith("_template") and re.escape(name) in clashing:
                name += f"_file{number}"
            if group.kind == "cell" and (earlier := groups.get(("cell", name))):
                raise InputError(
                    f"{earlier[1]} and {file.path} both have the cell {name}. Give the files of "
                    "one library at one corner."
                )
            groups.setdefault((group.kind, name), (text, file.path))
    ordered = sorted(groups, key=lambda each: each[0] == "cell")
    return "\n".join([first.heading, *(groups[each][0] for each in ordered), "}\n"])


def _is_ordinary(group: Group) -> bool:
    return not any(group.values.get(name, "").lower() == "true" for name in _SPECIAL)
