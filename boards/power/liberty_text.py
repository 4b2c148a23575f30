"""The syntax of a Liberty file: groups within groups, and their attributes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

_STATEMENT = re.compile(
    r"""(?P<closes>\})
    | (?P<name>[\w.]+) \s* (?:
        : \s* (?P<simple>"[^"]*" | [^;\n}]*)                        # name : value ;
        | \( (?P<listed>(?:"[^"]*" | [^)"])*) \) \s* (?P<opens>\{)?  # name (values) ; or {
    )""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"""("[^"]*")|/\*.*?\*/|//[^\n]*""", re.DOTALL)
_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}


@dataclass
class Group:
    """`kind (name) { ... }`. Values are as written, less their quotes.

    span : Where it stands in the text that was parsed.
    """

    kind: str
    name: str
    values: dict[str, str] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    span: slice = field(default_factory=lambda: slice(0))

    @property
    def when(self) -> str | None:
        return self.values.get("when")

    @cached_property
    def pins(self) -> dict[str, Group]:
        """Of a cell. One group may describe several."""
        return {name.strip(): pin for pin in self.all("pin") for name in pin.name.split(",")}

    def all(self, *kinds: str) -> list[Group]:
        return [each for each in self.groups if each.kind in kinds]

    def number(self, name: str, default: float = 0) -> float:
        return float(self.values.get(name, default))


def without_comments(text: str) -> str:
    """And without the backslashes that continue a line."""
    return _COMMENT.sub(lambda found: found[1] or " ", re.sub(r"\\\s*\n", " ", text))


def parse(text: str) -> Group:
    """The library in a text that has no comments."""
    opened = [Group("file", "")]
    for found in _STATEMENT.finditer(text):
        if found["closes"]:
            closed = opened.pop()
            closed.span = slice(closed.span.start, found.end())
            continue
        value = (found["simple"] or found["listed"] or "").replace('"', "").strip()
        if found["opens"]:
            group = Group(found["name"], value, span=slice(*found.span()))
            opened[-1].groups.append(group)
            opened.append(group)
        else:
            opened[-1].values[found["name"]] = value
    if len(opened) != 1:
        raise ValueError("its braces do not match")
    (library,) = opened[0].all("library")
    return library


def unit(text: str) -> float:
    """Of `1nW`, or of `1, pf`."""
    found = re.search(r"(?P<size>[\d.]+)[\s,]*(?P<prefix>[munpf]?)[fsvw]$", text.lower())
    if not found:
        raise ValueError(f"{text!r} is no unit")
    return float(found["size"]) * _PREFIXES[found["prefix"]]
