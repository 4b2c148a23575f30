"""A whole mapped design as one circuit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from boards.tools.synthesis.gates.circuit import HIGH, LOW, MuxCircuit, Net
from boards.tools.synthesis.gates.memory import add_block_ram
from boards.tools.synthesis.gates.models import CellModel, adapter_model, find_models, kind_of
from boards.tools.synthesis.job import Limits
from boards.tools.synthesis.yosys import CellLibrary
from crypto_fpga.gateware.verilog import Design
from protocol.errors import ToolError


class NoModelError(ToolError):
    """Nothing says what one of a netlist's cells does."""


class TwoDriversError(ToolError):
    """Two cells drive one net."""


class Cell(NamedTuple):
    """A cell and the nets at its pins. It holds state if its model has registers."""

    type: str
    pins: Mapping[str, Sequence[Net]]
    model: CellModel


@dataclass(frozen=True)
class FlatDesign:
    """The netlist's own nets keep the numbers that they have in Yosys's JSON, all below `own_nets`.

    cells : All but the block RAMs.
    """

    circuit: MuxCircuit
    ports: Mapping[str, Sequence[Net]]
    cells: Sequence[Cell]
    own_nets: int


def flatten(module: Mapping[str, Any], library: CellLibrary, limits: Limits) -> FlatDesign:
    """Replace each cell of a module in Yosys's JSON by its model."""
    cells = list(module["cells"].values())
    wires = [wire["bits"] for wire in module["netnames"].values()]
    wires += [bits for cell in cells for bits in cell["connections"].values()]
    own_nets = 1 + max((n for bits in wires for n in bits if isinstance(n, int)), default=1)
    circuit = MuxCircuit(own_nets)

    def net_of(bit: int | str) -> Net:
        """Where the netlist leaves a level open, the design must work with either."""
        return circuit.new_net() if bit in ("x", "z") else int(bit)

    def nets(bits: Sequence[int | str]) -> list[Net]:
        return list(map(net_of, bits))

    ports = {name: nets(port["bits"]) for name, port in module["ports"].items()}
    inputs = [name for name, port in module["ports"].items() if port["direction"] == "input"]
    driven = {LOW, HIGH}.union(*(ports[name] for name in inputs))
    modelled = []
    for cell in cells:
        pins = {pin: nets(bits) for pin, bits in cell["connections"].items()}
        if not add_block_ram(circuit, cell["type"], cell["parameters"], pins):
            modelled.append((kind_of(cell), cell, pins))
    models = find_models({kind: cell for kind, cell, _ in modelled}, library, limits)
    for kind, _, pins in modelled:
        if kind not in models:
            raise NoModelError(f"There is no model of the cell {kind[0]}.")
        model = models[kind]
        joined: dict[Net, Net] = {}
        for pin, theirs in model.inputs.items():
            joined.update(zip(theirs, [*pins.get(pin, ()), *[LOW] * len(theirs)]))
        for pin, theirs in model.outputs.items():
            for inner, net in zip(theirs, pins.get(pin, ())):
                if net in driven:
                    raise TwoDriversError(f"{net_name(module, net)} has two drivers.")
                driven.add(net)
                joined[inner] = net
        circuit.add(model.circuit, joined)
    # From the netlist's own nets, so that a loop is opened between cells and not inside one.
    circuit.open_loops(sorted(driven))
    placed = [Cell(kind[0], pins, models[kind]) for kind, _, pins in modelled]
    return FlatDesign(circuit, ports, placed, own_nets)


def behind_adapter(
    design: FlatDesign, module: Mapping[str, Any], name: str, adapter: Design, limits: Limits
) -> FlatDesign:
    """The design inside the module `adapter`, which knows it as `name`."""
    model, pins = adapter_model(adapter, name, limits)
    circuit = design.circuit
    ours = [LOW, HIGH, *(circuit.new_net() for _ in range(2, model.circuit.size))]
    circuit.add(model.circuit, dict(enumerate(ours)))
    for pin, nets in pins.items():
        is_input = module["ports"][pin]["direction"] == "input"
        for outer, inner in zip((ours[net] for net in nets), design.ports[pin]):
            if is_input:
                circuit.connect(inner, outer)
            else:
                circuit.connect(outer, inner)
    outside = {**model.inputs, **model.outputs}
    ports = {port: [ours[net] for net in nets] for port, nets in outside.items()}
    circuit.open_loops(ours)
    return replace(design, ports=ports)


def net_names(module: Mapping[str, Any]) -> dict[Net, str]:
    """For each net, the shortest of the names that the designer gave it, such as `state[3]`."""
    named: list[tuple[str, Net]] = []
    for name, wire in module["netnames"].items():
        bits = wire["bits"][::-1] if wire.get("upto") else wire["bits"]
        if "$" not in name:
            for index, net in enumerate(bits, wire.get("offset", 0)):
                named.append((f"{name}[{index}]" if len(bits) > 1 else name, net))
    return {net: name for name, net in sorted(named, key=lambda each: -len(each[0]))}


def net_name(module: Mapping[str, Any], net: Net) -> str:
    """For a message."""
    name = net_names(module).get(net)
    return f"`{name}`" if name else "an unnamed net"
