"""What each kind of cell does, from Yosys's simulation models or from a Liberty library."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from boards.tools.synthesis.gates.circuit import HIGH, LOW, MuxCircuit, Net, Register
from boards.tools.synthesis.gates.memory import Memory, Pins, Write
from boards.tools.synthesis.job import Limits
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.step import run_step, yowasp
from boards.tools.synthesis.yosys import CellLibrary
from crypto_fpga.gateware.verilog import Design

# A cell's type, and its parameters.
Kind = tuple[str, tuple[tuple[str, str], ...]]

# A design has thousands of different LUTs, which Yosys would take long to elaborate one by one.
_LUT = re.compile(r"(SB_|MISTRAL_A)?LUT\d")

_EXPAND = [
    *("proc", "flatten", "opt_expr", "opt_clean", "memory_collect", "techmap", "opt_expr"),
    "dfflegalize -cell $_DFFSR_PPP_ 01 -cell $_DLATCHSR_PPP_ 01",
    "opt_clean",
    "select -clear",
    "write_json models.json",
]


@dataclass(frozen=True)
class CellModel:
    """A cell's logic and the nets of its pins."""

    circuit: MuxCircuit
    inputs: Mapping[str, Sequence[Net]]
    outputs: Mapping[str, Sequence[Net]]


def kind_of(cell: Mapping[str, Any]) -> Kind:
    return cell["type"], tuple(sorted(cell["parameters"].items()))


def find_models(
    cells: Mapping[Kind, Mapping[str, Any]], library: CellLibrary, limits: Limits
) -> dict[Kind, CellModel]:
    """A model for each kind that has one, given a cell of each."""
    models = {kind: _lut(cell) for kind, cell in cells.items() if _LUT.fullmatch(kind[0])}
    kinds = sorted(cells.keys() - models.keys())
    wanted = {
        f"cell{number}": {"type": name, "parameters": dict(parameters), "connections": {}}
        for number, (name, parameters) in enumerate(kinds)
    }
    files = {**library.files, "wanted.json": json.dumps({"modules": {"wanted": {"cells": wanted}}})}
    commands = [library.command, "read_json wanted.json", "hierarchy -top wanted"]
    report = _expand([*commands, "select * wanted %d"], files, limits)
    with reading(report):
        modules = json.loads(report.read_text())["modules"]
        for name, kind in zip(wanted, kinds):
            module = modules.get(modules["wanted"]["cells"][name]["type"])
            if module and _has_logic(module):
                with suppress(_UnknownCellError):
                    models[kind] = _Translation(module).translate()
    return models


def adapter_model(adapter: Design, inner: str, limits: Limits) -> tuple[CellModel, Pins]:
    """A module's logic, and the nets at the pins of the module `inner`, which it lacks."""
    commands = [f"read_verilog {' '.join(adapter.files)}", f"hierarchy -top {adapter.top}"]
    report = _expand(commands, adapter.files, limits)
    with reading(report):
        module = json.loads(report.read_text())["modules"][adapter.top]
        (name,) = (name for name, cell in module["cells"].items() if cell["type"] == inner)
        connections = module["cells"].pop(name)["connections"]
        translation = _Translation(module)
        pins = {pin: list(map(translation.net, bits)) for pin, bits in connections.items()}
        return translation.translate(), pins


def _expand(commands: Sequence[str], files: Mapping[str, str], limits: Limits) -> Path:
    script = {"script.ys": "\n".join([*commands, *_EXPAND]) + "\n"}
    return (
        run_step(yowasp("yosys"), ["-s", "script.ys"], {**files, **script}, limits) / "models.json"
    )


def _lut(cell: Mapping[str, Any]) -> CellModel:
    (text,) = cell["parameters"].values() or ["0"]
    table = int(text, 16) if text.startswith("0x") else int(text.replace("x", "0"), 2)
    (output,) = (pin for pin, way in cell["port_directions"].items() if way == "output")
    size = int(cell["type"][-1])
    names = [f"I{n}" for n in range(size)] if output == "O" else "ABCDEF"[:size]
    circuit = MuxCircuit()
    inputs = {name: [circuit.new_net()] for name in names}
    value = circuit.choose([net for (net,) in inputs.values()], lambda row: table >> row & 1)
    return _finished(circuit, inputs, {output: [value]})


def _finished(
    circuit: MuxCircuit, inputs: Mapping[str, Sequence[Net]], outputs: Mapping[str, Sequence[Net]]
) -> CellModel:
    """Each output bit must be a net of its own, since it becomes a net of the design."""
    unclaimed = circuit.gates.keys() | {each.output for each in circuit.registers}

    def own(net: Net) -> Net:
        if net in unclaimed:
            unclaimed.remove(net)
            return net
        circuit.connect(copy := circuit.new_net(), net)
        return copy

    return CellModel(circuit, inputs, {pin: list(map(own, nets)) for pin, nets in outputs.items()})


def _has_logic(module: Mapping[str, Any]) -> bool:
    """Not so a black box, or a model that only gives timing."""
    known = {"0", "1"}
    for cell in module["cells"].values():
        known.update(*cell["connections"].values())
    ports = module["ports"].values()
    known.update(*(port["bits"] for port in ports if port["direction"] == "input"))
    return any(known.intersection(port["bits"]) for port in ports if port["direction"] == "output")


class _UnknownCellError(LookupError):
    pass


class _Translation:
    """From one of the modules that `_EXPAND` leaves to a circuit."""

    def __init__(self, module: Mapping[str, Any]):
        self.module = module
        self.circuit = MuxCircuit()
        self.nets: dict[int | str, Net] = {"0": LOW, "1": HIGH, "x": LOW, "z": LOW}

    def translate(self) -> CellModel:
        inputs, outputs = (
            {
                name: list(map(self.net, port["bits"]))
                for name, port in self.module["ports"].items()
                if port["direction"] == direction
            }
            for direction in ("input", "output")
        )
        for cell in self.module["cells"].values():
            pins = {pin: list(map(self.net, bits)) for pin, bits in cell["connections"].items()}
            if cell["type"] == "$mem_v2":
                self._add_memory(cell["parameters"], pins)
            elif cell["type"] != "$scopeinfo":
                self._add_gate(cell["type"], {pin: nets[0] for pin, nets in pins.items()})
        for wire in self.module["netnames"].values():
            for bit, level in zip(wire["bits"], wire["attributes"].get("init", "")[::-1]):
                if level in "01" and isinstance(bit, int):
                    self.circuit.power_up[self.net(bit)] = int(level)
        return _finished(self.circuit, inputs, outputs)

    def net(self, bit: int | str) -> Net:
        if bit not in self.nets:
            self.nets[bit] = self.circuit.new_net()
        return self.nets[bit]

    def _add_gate(self, kind: str, pin: Mapping[str, Net]) -> None:
        gates = self.circuit.gates
        match kind:
            case "$_NOT_":
                gates[pin["Y"]] = (pin["A"], HIGH, LOW)
            case "$_AND_":
                gates[pin["Y"]] = (pin["A"], LOW, pin["B"])
            case "$_OR_":
                gates[pin["Y"]] = (pin["A"], pin["B"], HIGH)
            case "$_ANDNOT_":
                gates[pin["Y"]] = (pin["B"], pin["A"], LOW)
            case "$_ORNOT_":
                gates[pin["Y"]] = (pin["B"], HIGH, pin["A"])
            case "$_XOR_":
                gates[pin["Y"]] = (pin["A"], pin["B"], self.circuit.inverse(pin["B"]))
            case "$_XNOR_":
                gates[pin["Y"]] = (pin["A"], self.circuit.inverse(pin["B"]), pin["B"])
            case "$_MUX_":
                gates[pin["Y"]] = (pin["S"], pin["A"], pin["B"])
            case "$_DFFSR_PPP_" | "$_DLATCHSR_PPP_":
                controls = (pin.get("C", LOW), pin.get("E", LOW), pin["S"], pin["R"])
                self.circuit.registers.append(Register(pin["Q"], pin["D"], *controls))
            case _:
                raise _UnknownCellError(kind)

    def _add_memory(self, parameters: Mapping[str, str], pins: Mapping[str, list[Net]]) -> None:
        """Its reads are not clocked: `_EXPAND` leaves their registers outside it."""
        width, depth = (int(parameters[name], 2) for name in ("WIDTH", "ABITS"))

        def layout(word: int, bit: int) -> int:
            return word * width + bit

        def of_port(number: int, pin: str, size: int) -> list[Net]:
            return pins[pin][number * size : (number + 1) * size]

        writes = []
        for number, clock in enumerate(pins["WR_CLK"]):
            part = partial(of_port, number)
            if parameters["WR_CLK_POLARITY"][-1 - number] == "0":
                clock = self.circuit.inverse(clock)
            buses = part("WR_ADDR", depth), part("WR_EN", width), part("WR_DATA", width)
            writes.append(Write(clock, *buses, layout))
        memory = Memory(self.circuit, parameters["INIT"][::-1].ljust(width << depth, "x"), writes)
        for place, net in enumerate(pins["RD_DATA"]):
            number, bit = divmod(place, width)
            self.circuit.connect(net, memory.read(of_port(number, "RD_ADDR", depth), bit, layout))
