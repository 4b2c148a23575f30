"""Reading a Liberty file: its groups, its attributes and its tables."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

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


class Library:
    """The units are in seconds, farads, volts and watts."""

    def __init__(self, text: str):
        self.top = parse(without_comments(text))
        self.cells = {each.name: each for each in self.top.all("cell")}
        self._templates = {e.name: e for e in self.top.groups if e.kind.endswith("_template")}
        values = self.top.values
        self.time_unit = unit(values.get("time_unit", "1ns"))
        self.capacitance_unit = unit(values["capacitive_load_unit"])
        self.voltage_unit = unit(values.get("voltage_unit", "1V"))
        self.leakage_unit = unit(values["leakage_power_unit"])
        conditions = {each.name: each for each in self.top.all("operating_conditions")}
        chosen = conditions.get(values.get("default_operating_conditions", ""))
        supply = chosen.values["voltage"] if chosen else values["nom_voltage"]
        self.supply_v = float(supply) * self.voltage_unit

    def look_up(self, table: Group, slews: Floats, loads: Floats) -> Floats:
        """The table's value for each pair: linear between its entries, and beyond them."""
        known = table.values
        if table.name != "scalar":
            known = self._templates[table.name].values | known
        entries = _numbers(table.values["values"])
        axes = []
        for number in (1, 2, 3):
            if variable := known.get(f"variable_{number}"):
                index = _numbers(known[f"index_{number}"])
                axes.append(_between(index, slews if "transition" in variable else loads))
        total = np.zeros(len(slews))
        for corner in product((0, 1), repeat=len(axes)):
            place, weight = np.zeros(len(slews), np.intp), np.ones(len(slews))
            for is_upper, (size, lower, share) in zip(corner, axes):
                place = place * size + np.minimum(lower + is_upper, size - 1)
                weight = weight * (share if is_upper else 1 - share)
            total += weight * entries[place]
        return total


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
    (size, prefix), *_ = re.findall(r"([\d.]+)[\s,]*([munpf]?)[fsvw]$", text.lower())
    return float(size) * _PREFIXES[prefix]


def _numbers(text: str) -> Floats:
    return np.array(text.replace(",", " ").split(), np.float64)


def _between(index: Floats, values: Floats) -> tuple[int, NDArray[np.intp], Floats]:
    """The index's size, each value's entry below, and how far it is from there to the next."""
    if len(index) == 1:
        return 1, np.zeros(len(values), np.intp), np.zeros(len(values))
    lower = np.clip(np.searchsorted(index, values) - 1, 0, len(index) - 2)
    return len(index), lower, (values - index[lower]) / (index[lower + 1] - index[lower])
