"""What a netlist's activity costs, by the tables of its library.

Each change of a net takes CV²/2 for its load, and the energy that the library lists for the inside
of the cells on it. That depends on the load and on how steep the edges are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boards.power.conditions import STATE_GROUPS, CellStates
from boards.power.liberty import Floats, Library
from boards.power.liberty_text import Group
from boards.tools.synthesis.gates.timed import TICK_S, Delays
from boards.tools.synthesis.report import reading
from protocol.errors import ToolError

Nets = NDArray[np.intp]
EDGES = ("rise", "fall")
# A cell passes on only a small part of its input's slope, so the slopes settle in a few passes.
SLEW_PASSES = 6


class EnergyCost(NamedTuple):
    """In joules for a run, and `static_w` in watts.

    clock     : The clock's nets, its gates and buffers, and the clock pins of the registers.
    registers : Their other pins, and the nets that they drive.
    ports     : The part of all three that whatever drives the input ports must supply.
    """

    clock: float
    registers: float
    logic: float
    static_w: float
    ports: float

    @property
    def dynamic(self) -> float:
        return self.clock + self.registers + self.logic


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
            pins = cell.pins
            nets = {pin: np.array([_net(each.get(pin)) for each in cells]) for pin in pins}
            self.kinds.append((cell, pins, nets))
            default = library.top.number("default_input_pin_cap")
            for pin, group in pins.items():
                if group.values["direction"] == "input":
                    np.add.at(self.loads, nets[pin], _capacitance(group, default))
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

    def delays(self) -> Delays:
        """At each cell's load and slopes."""
        found: dict[tuple[int, int], tuple[int, int]] = {}
        for _, pins, nets in self.kinds:
            for name, pin in pins.items():
                arcs = defaultdict(list)
                for arc, source in _related(pin, "timing"):
                    if arc.all("cell_rise", "cell_fall"):
                        arcs[source].append(arc)
                for source, its_arcs in arcs.items():
                    inputs, outputs = nets[source], nets[name]
                    rise, fall = (self._ticks(its_arcs, edge, inputs, outputs) for edge in EDGES)
                    found.update(zip(zip(inputs.tolist(), outputs.tolist()), zip(fall, rise)))
        return found

    def cost(self, changes: Floats, high: Floats) -> EnergyCost:
        """By net: how often it changes in a run, and the share of time that it is high."""
        library = self.library
        # By net: the energy that goes to the registers' account, and the rest.
        held, other = np.zeros((2, len(changes)))
        is_driven, is_held = np.zeros((2, len(changes)), bool)
        static = 0.0
        for cell, pins, nets in self.kinds:
            holds = bool(cell.all(*STATE_GROUPS))
            seen = {pin: high[each] for pin, each in nets.items()}
            for name, pin in pins.items():
                if pin.values["direction"] != "input":
                    seen[name] = np.where(nets[name] > 1, seen[name], np.nan)
            states = CellStates(cell, seen)
            for name, pin in pins.items():
                if pin.values["direction"] == "output":
                    is_driven[nets[name]], is_held[nets[name]] = True, holds
                    each = self._output_energy(pin, name, nets, changes, states)
                else:
                    each = self._input_energy(pin, nets[name], states)
                np.add.at(held if holds else other, nets[name], each * changes[nets[name]])
            static += float(self._static_power(cell, states).sum())
        switching = changes * self.loads * (library.supply_v / library.voltage_unit) ** 2 / 2
        held += switching * is_held
        other += switching * ~is_held
        unit, clock = library.capacitance_unit * library.voltage_unit**2, self.is_clock
        parts = (held + other)[clock], held[~clock], other[~clock], switching[~is_driven]
        in_clock, in_registers, in_logic, at_ports = (float(each.sum()) * unit for each in parts)
        return EnergyCost(in_clock, in_registers, in_logic, static * library.leakage_unit, at_ports)

    def _ticks(self, arcs: list[Group], edge: str, inputs: Nets, outputs: Nets) -> list[int]:
        """The mean delay of the arcs between two pins. A reset has none for one of the edges."""
        delays = [
            self.library.look_up(table, self._slew_behind(arc, edge, inputs), self.loads[outputs])
            for arc in arcs
            for table in arc.all(f"cell_{edge}")
        ]
        seconds = np.mean(delays or [np.zeros(len(outputs))], axis=0) * self.library.time_unit
        ticks = np.where(self.is_ideal[outputs], 0, np.maximum(np.rint(seconds / TICK_S), 1))
        return list(map(int, ticks))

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
        match values.get("timing_type"), values.get("timing_sense"):
            case "rising_edge", _:
                return rise
            case "falling_edge", _:
                return fall
            case _, "positive_unate":
                return rise if edge == "rise" else fall
            case _, "negative_unate":
                return fall if edge == "rise" else rise
        return np.maximum(rise, fall)

    def _input_energy(self, pin: Group, nets: Nets, states: CellStates) -> Floats:
        """The mean of a rise and a fall, since a net does each as often."""
        total = np.zeros(len(nets))
        for edge, entries in _alternatives(pin):
            shares, _ = states.share_of(entries)
            for entry, share in zip(entries, shares):
                slews, loads = self.slews[edge][nets], np.zeros(len(nets))
                total += share * self.library.look_up(_power(entry, edge), slews, loads) / 2
        return total

    def _output_energy(
        self, pin: Group, name: str, nets: Mapping[str, Nets], changes: Floats, states: CellStates
    ) -> Floats:
        """An output's change is put down to each input by how often that changes."""
        arcs = {source: arc for arc, source in _related(pin, "timing")}
        loads = self._table_loads[nets[name]]
        total = np.zeros(len(loads))
        for edge, entries in _alternatives(pin):
            by_source = defaultdict(list)
            for entry in entries:
                for source in entry.values.get("related_pin", name).split():
                    by_source[source].append(entry)
            energies, weights = [], []
            for source, its_entries in by_source.items():
                arc, inputs = arcs.get(source), nets[source]
                slews = self._slew_behind(arc, edge, inputs) if arc else self.slews[edge][inputs]
                for entry, share in zip(its_entries, states.share_of(its_entries)[0]):
                    energies.append(self.library.look_up(_power(entry, edge), slews, loads))
                    weights.append(changes[inputs] * share + 1e-9)
            total += np.average(energies, axis=0, weights=weights) / 2
        return total

    def _static_power(self, cell: Group, states: CellStates) -> Floats:
        """States that no `leakage_power` names have the cell's usual value."""
        entries = cell.all("leakage_power")
        total, listed_mean = np.zeros(len(states.shares)), 0.0
        for supply in _by_supply(entries):
            values = [each.number("value") for each in supply]
            total += np.array(values) @ states.share_of(supply)[0]
            listed_mean += float(np.mean(values))
        default = self.library.top.number("default_cell_leakage_power") or listed_mean
        _, unnamed = states.share_of(entries)
        return total + unnamed * cell.number("cell_leakage_power", default)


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


def _capacitance(pin: Group, default: float) -> float:
    """A library may give it only for each edge."""
    names = [name for edge in EDGES if (name := f"{edge}_capacitance") in pin.values]
    return pin.number("capacitance", fmean(map(pin.number, names)) if names else default)


def _net(bits: list[int | str] | None) -> int:
    """A pin that is open or tied has the net 0 or 1, which never changes."""
    bit = bits[0] if bits else 0
    return bit if isinstance(bit, int) else int(bit == "1")


def _related(pin: Group, kind: str) -> Iterator[tuple[Group, str]]:
    for group in pin.all(kind):
        for source in group.values.get("related_pin", "").split():
            yield group, source


def _by_supply(entries: Iterable[Group]) -> list[list[Group]]:
    """What different supplies give adds up."""
    supplies = defaultdict(list)
    for entry in entries:
        supplies[entry.values.get("related_pg_pin")].append(entry)
    return list(supplies.values())


def _alternatives(pin: Group) -> Iterator[tuple[str, list[Group]]]:
    """For each edge and supply: the pin's `internal_power` groups, of which one applies."""
    for edge in EDGES:
        entries = (each for each in pin.all("internal_power") if each.all(f"{edge}_power", "power"))
        for supply in _by_supply(entries):
            yield edge, supply


def _power(entry: Group, edge: str) -> Group:
    return entry.all(f"{edge}_power", "power")[0]
