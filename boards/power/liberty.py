"""Reading a Liberty file: its groups and attributes, its tables, and its conditions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The end of a group, `name : value ;`, or `name (values)` with or without a group's opening.
_STATEMENT = re.compile(
    r"""(\})|([\w.]+)\s*(?::\s*("[^"]*"|[^;\n}]*)|\(((?:"[^"]*"|[^)"])*)\)\s*(\{)?)"""
)
_COMMENT = re.compile(r"""("[^"]*")|/\*.*?\*/|//[^\n]*""", re.DOTALL)
_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}


@dataclass
class Group:
    """`kind (name) { ... }`. Values are as written, less their quotes."""

    kind: str
    name: str
    values: dict[str, str] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)

    def all(self, *kinds: str) -> list[Group]:
        return [each for each in self.groups if each.kind in kinds]

    def number(self, name: str, default: float = 0) -> float:
        return float(self.values.get(name, default))


class Library:
    """The units are in farads, volts and watts."""

    def __init__(self, text: str):
        (self.top,) = _parse(text).all("library")
        self.cells = {each.name: each for each in self.top.all("cell")}
        self._templates = {e.name: e for e in self.top.groups if e.kind.endswith("_template")}
        values = self.top.values
        self.capacitance_unit = _unit(values["capacitive_load_unit"])
        self.voltage_unit = _unit(values.get("voltage_unit", "1V"))
        self.leakage_unit = _unit(values["leakage_power_unit"])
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


def chance(condition: str | None, high: Mapping[str, Floats]) -> Floats | float:
    """How often a `when` holds, if each pin is high so often and independent of the others."""
    if not condition:
        return 1.0
    tokens = re.findall(r"[\w\[\]]+|\S", condition)
    names = sorted({each for each in tokens if each[0].isalpha() or each[0] == "_"})
    total: Floats | float = 0.0
    for levels in product((False, True), repeat=len(names)):
        if _holds(tokens[::-1], {"0": False, "1": True, **dict(zip(names, levels))}):
            term: Floats | float = 1.0
            for name, level in zip(names, levels):
                term = term * (high.get(name, 0.5) if level else 1 - high.get(name, 0.5))
            total = total + term
    return total


def _holds(tokens: list[str], levels: Mapping[str, bool], rank: int = 0) -> bool:
    """Take an expression off the end of `tokens`. By rank: OR, AND, XOR, and single terms."""
    if rank == 3:
        token = tokens.pop()
        if token == "!":
            return not _holds(tokens, levels, 3)
        value = _holds(tokens, levels) if token == "(" else levels[token]
        if token == "(":
            tokens.pop()
        while tokens[-1:] == ["'"]:
            tokens.pop()
            value = not value
        return value
    values = [_holds(tokens, levels, rank + 1)]
    # Terms that only stand side by side are joined by AND.
    while tokens and (
        tokens[-1] not in "|+)" if rank == 1 else tokens[-1] in ("|+", "", "^")[rank]
    ):
        if tokens[-1] in "|+&*^":
            tokens.pop()
        values.append(_holds(tokens, levels, rank + 1))
    return (any(values), all(values), sum(values) % 2 == 1)[rank]


def _parse(text: str) -> Group:
    text = _COMMENT.sub(lambda found: found[1] or " ", re.sub(r"\\\s*\n", " ", text))
    opened = [Group("file", "")]
    for closes, name, simple, listed, opens in _STATEMENT.findall(text):
        value = (simple or listed).replace('"', "").strip()
        if closes:
            opened.pop()
        elif opens:
            opened[-1].groups.append(group := Group(name, value))
            opened.append(group)
        else:
            opened[-1].values[name] = value
    (whole,) = opened
    return whole


def _unit(text: str) -> float:
    """Of `1nW`, or of `1, pf`."""
    (size, prefix), *_ = re.findall(r"([\d.]+)[\s,]*([munpf]?)[fvw]$", text.lower())
    return float(size) * _PREFIXES[prefix]


def _numbers(text: str) -> Floats:
    return np.array(text.replace(",", " ").split(), np.float64)


def _between(index: Floats, values: Floats) -> tuple[int, NDArray[np.intp], Floats]:
    """The index's size, each value's entry below, and how far it is from there to the next."""
    if len(index) == 1:
        return 1, np.zeros(len(values), np.intp), np.zeros(len(values))
    lower = np.clip(np.searchsorted(index, values) - 1, 0, len(index) - 2)
    return len(index), lower, (values - index[lower]) / (index[lower + 1] - index[lower])
