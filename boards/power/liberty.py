"""A Liberty library: its cells, its units and its tables."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from boards.power.liberty_text import Group, parse, unit, without_comments

Floats = NDArray[np.float64]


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


def _numbers(text: str) -> Floats:
    return np.array(text.replace(",", " ").split(), np.float64)


def _between(index: Floats, values: Floats) -> tuple[int, NDArray[np.intp], Floats]:
    """The index's size, each value's entry below, and how far it is from there to the next."""
    if len(index) == 1:
        return 1, np.zeros(len(values), np.intp), np.zeros(len(values))
    lower = np.clip(np.searchsorted(index, values) - 1, 0, len(index) - 2)
    return len(index), lower, (values - index[lower]) / (index[lower + 1] - index[lower])
