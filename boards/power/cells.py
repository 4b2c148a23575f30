"""What a netlist's activity costs, by the tables of its library.

Each change of a net takes CV²/2 for its load, and the energy that the library lists for the inside
of the cells on it. That depends on the load and on how steep the edges are.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boards.power.activity import Activity
from boards.power.liberty import Floats, Group, Library, chance
from boards.tools.synthesis.report import reading
from protocol.errors import ToolError

Nets = NDArray[np.intp]
EDGES = ("rise", "fall")
# A cell passes on only a small part of its input's slope, so the slopes settle in a few passes.
SLEW_PASSES = 6
_STATE = ("ff", "latch", "ff_bank", "latch_bank", "statetable")


class Cost(NamedTuple):
    """In joules for a run, and for leakage in watts.

    clock     : The clock's nets, its gates and buffers, and the clock pins of the registers.
    registers : Their other pins, and the nets that they drive.
    ports     : The part of all three that whatever drives the input ports must supply.
    """

    clock: float
    registers: float
    logic: float
    leakage_w: float
    ports: float


class Cells:
    """`wires` is a layout's SPEF file. Without one, wires have no load and the clock is ideal."""

    def __init__(
        self,
        module: Mapping[str, Any],
        library: Library,
        is_clock: NDArray[np.bool_],
        wires: Path | None,
    ):
        self.library, self.is_clock = library, is_clock
        by_type: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        for cell in module["cells"].values():
            by_type[cell["type"]].append(cell["connections"])
        # For each kind of cell: each pin, and its net in every cell of the kind.
        self.kinds: list[tuple[Group, dict[str, Group], dict[str, Nets]]] = []
        self.loads = np.zeros(len(is_clock))
        for name, cells in by_type.items():
            cell = library.cells[name]
            pins = {n.strip(): pin for pin in cell.all("pin") for n in pin.name.split(",")}
            nets = {pin: np.array([_net(each.get(pin)) for each in cells]) for pin in pins}
            self.kinds.append((cell, pins, nets))
            default = library.top.number("default_input_pin_cap")
            for pin, group in pins.items():
                if group.values["direction"] == "input":
                    np.add.at(self.loads, nets[pin], group.number("capacitance", default))
        if not any(pin.all("internal_power") for _, pins, _ in self.kinds for pin in pins.values()):
            raise ToolError("The library has no internal_power tables, so it gives no energy.")
        if wires:
            self.loads += wire_loads(wires, module, len(is_clock)) / library.capacitance_unit
        self.is_ideal = is_clock & (wires is None)
        # An ideal clock gate drives all its registers, far beyond the end of its tables.
        self._table_loads = np.where(self.is_ideal, 0, self.loads)
        self.slews = {edge: np.zeros(len(is_clock)) for edge in EDGES}
        for _ in range(SLEW_PASSES):
            self._propagate_slews()

    def cost(self, activity: Activity) -> Cost:
        library, changes = self.library, activity.changes
        # By net: the energy that goes to the registers' account, and the rest.
        held, other = np.zeros((2, len(changes)))
        is_driven, is_held = np.zeros((2, len(changes)), bool)
        leakage = 0.0
        for cell, pins, nets in self.kinds:
            holds = bool(cell.all(*_STATE))
            high = {pin: activity.high[each] for pin, each in nets.items()}
            for name, pin in pins.items():
                if pin.values["direction"] == "output":
                    is_driven[nets[name]], is_held[nets[name]] = True, holds
                    each = self._output_energy(pin, name, nets, changes, high)
                else:
                    each = self._input_energy(pin, nets[name], high)
                np.add.at(held if holds else other, nets[name], each * changes[nets[name]])
            count = len(next(iter(nets.values())))
            leakage += float(np.broadcast_to(self._leakage(cell, high), count).sum())
        switching = changes * self.loads * (library.supply_v / library.voltage_unit) ** 2 / 2
        held += switching * is_held
        other += switching * ~is_held
        unit, clock = library.capacitance_unit * library.voltage_unit**2, self.is_clock
        parts = (held + other)[clock], held[~clock], other[~clock], switching[~is_driven]
        in_clock, in_registers, in_logic, at_ports = (float(each.sum()) * unit for each in parts)
        return Cost(in_clock, in_registers, in_logic, leakage * library.leakage_unit, at_ports)

    def _propagate_slews(self) -> None:
        """As in timing analysis, a net has the slowest edge that any input of its cell gives."""
        found = {edge: np.zeros(len(self.loads)) for edge in EDGES}
        for _, pins, nets in self.kinds:
            for name, pin in pins.items():
                for arc, source in _related(pin, "timing"):
                    for edge in EDGES:
                        for table in arc.all(f"{edge}_transition"):
                            given = self._slew_behind(arc, edge, nets[source])
                            slews = self.library.look_up(table, given, self.loads[nets[name]])
                            np.maximum.at(found[edge], nets[name], slews)
        for slews in found.values():
            slews[self.is_ideal] = slews[:2] = 0
        self.slews = found

    def _slew_behind(self, arc: Group | None, edge: str, nets: Nets) -> Floats:
        """The slope of the input's edge that causes an output's `edge`."""
        values = arc.values if arc else {}
        rise, fall = (self.slews[each][nets] for each in EDGES)
        if clocked := {"rising_edge": "rise", "falling_edge": "fall"}.get(
            values.get("timing_type", "")
        ):
            return self.slews[clocked][nets]
        if sense := {"positive_unate": 1, "negative_unate": -1}.get(values.get("timing_sense", "")):
            return (rise, fall)[::sense][EDGES.index(edge)]
        return np.maximum(rise, fall)

    def _mean_energy(self, entry: Group, arc: Group | None, source: Nets, loads: Floats) -> Floats:
        """Of a rise and a fall, since a net does each as often."""
        total = np.zeros(len(source))
        for edge in EDGES:
            for table in entry.all(f"{edge}_power", "power"):
                slews = self._slew_behind(arc, edge, source) if arc else self.slews[edge][source]
                total += self.library.look_up(table, slews, loads) / 2
        return total

    def _input_energy(self, pin: Group, nets: Nets, high: Mapping[str, Floats]) -> Floats:
        total = np.zeros(len(nets))
        for entry in pin.all("internal_power"):
            energy = self._mean_energy(entry, None, nets, np.zeros(len(nets)))
            total += energy * chance(entry.values.get("when"), high)
        return total

    def _output_energy(
        self,
        pin: Group,
        name: str,
        nets: Mapping[str, Nets],
        changes: Floats,
        high: Mapping[str, Floats],
    ) -> Floats:
        """An output's change is put down to each input by how often that changes."""
        arcs = {source: arc for arc, source in _related(pin, "timing")}
        loads = self._table_loads[nets[name]]
        by_supply: dict[str | None, list[tuple[Floats, Floats]]] = defaultdict(list)
        for entry, source in _related(pin, "internal_power", name):
            energy = self._mean_energy(entry, arcs.get(source), nets[source], loads)
            weight = changes[nets[source]] * chance(entry.values.get("when"), high) + 1e-9
            by_supply[entry.values.get("related_pg_pin")].append((energy, weight))
        total = np.zeros(len(loads))
        for entries in by_supply.values():
            energies, weights = zip(*entries)
            total += np.average(energies, axis=0, weights=weights)
        return total

    def _leakage(self, cell: Group, high: Mapping[str, Floats]) -> Floats | float:
        states = cell.all("leakage_power")
        states = [each for each in states if "when" in each.values] or states
        if states:
            return sum(e.number("value") * chance(e.values.get("when"), high) for e in states)
        default = self.library.top.number("default_cell_leakage_power")
        return cell.number("cell_leakage_power", default)


def wire_loads(spef: Path, module: Mapping[str, Any], size: int) -> Floats:
    """The capacitance of each net's wires, in farads."""
    nets: dict[str, int] = {}
    for name, wire in module["netnames"].items():
        first = wire.get("offset", 0)
        nets |= {f"{name}[{n}]": _net([bit]) for n, bit in enumerate(wire["bits"], first)}
        nets[name] = _net(wire["bits"])
    loads = np.zeros(size)
    with reading(spef):
        text = spef.read_text(encoding="utf-8")
        ((scale, unit),) = re.findall(r"(?m)^\*C_UNIT (\S+) (PF|FF)", text)
        totals = re.findall(r"(?m)^\*D_NET (\S+) (\S+)", text)
        if not totals or not text.rstrip().endswith("*END"):
            raise ValueError("its list of nets has no end")
        for name, total in totals:
            loads[nets[name.replace("\\", "")]] += float(total)
        return loads * float(scale) * (1e-12 if unit == "PF" else 1e-15)


def _net(bits: list[int | str] | None) -> int:
    """A pin that is open or tied has the net 0 or 1, which never changes."""
    bit = bits[0] if bits else 0
    return bit if isinstance(bit, int) else int(bit == "1")


def _related(pin: Group, kind: str, default: str = "") -> Iterator[tuple[Group, str]]:
    for group in pin.all(kind):
        for source in group.values.get("related_pin", default).split():
            yield group, source
