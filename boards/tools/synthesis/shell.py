"""A mapped design as nextpnr gets it: off the pins, and with a register on every port.

nextpnr's Fmax is from register to register, so without this shell any logic next to a port would
be free. The shell is put on after mapping, where no logic can move into it or be optimised away.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from boards.tools.synthesis.yosys import Netlist

# In the name of each of the shell's cells. No Verilog name starts like it.
MARK = "<port>"


@dataclass(frozen=True)
class PortRegister:
    """A family's plain flip-flop: its type, its pins, and the pins that are tied to a level."""

    type: str
    clock: str
    data: str
    tied: Mapping[str, str] = field(default_factory=dict)
    parameters: Mapping[str, str] = field(default_factory=dict)

    def cell(self, clock: int, data: int, output: int) -> dict[str, Any]:
        inputs: dict[str, object] = {self.clock: clock, self.data: data, **self.tied}
        return {
            "type": self.type,
            "parameters": self.parameters,
            "port_directions": dict.fromkeys(inputs, "input") | {"Q": "output"},
            "connections": {pin: [net] for pin, net in (inputs | {"Q": output}).items()},
        }


def shell_cells(
    netlist: Netlist, register: PortRegister, feedback: Mapping[int, Collection[str]]
) -> dict[str, Any]:
    """A register for each bit of a port that some cell uses or drives.

    `feedback` has nets whose loops get one too. The cells that then read it are given anew.
    """
    module = netlist.module
    used = {
        net
        for cell in module["cells"].values()
        for nets in cell["connections"].values()
        for net in nets
        if isinstance(net, int)
    }
    named = (net for wire in module["netnames"].values() for net in wire["bits"])
    outside = count(1 + max(used | {net for net in named if isinstance(net, int)}))
    (clock,) = module["ports"]["clk"]["bits"]
    cells = {}
    for name, port in module["ports"].items():
        for index, net in enumerate(port["bits"]):
            if net in used and net != clock:
                outer = next(outside)
                data, output = (outer, net) if port["direction"] == "input" else (net, outer)
                cells[f"{MARK}{name}[{index}]"] = register.cell(clock, data, output)
    for net, readers in feedback.items():
        held = next(outside)
        cells[f"{MARK}feedback{net}"] = register.cell(clock, net, held)
        for name in readers:
            cell = cells.get(name, module["cells"][name])
            rewired = {
                pin: [held if each == net else each for each in nets]
                for pin, nets in cell["connections"].items()
                if cell["port_directions"][pin] == "input"
            }
            cells[name] = cell | {"connections": cell["connections"] | rewired}
    return cells


def for_nextpnr(netlist: Netlist, shell: Mapping[str, Any], ports: bool, clock: bool) -> str:
    """The netlist's JSON with `shell` added. Its `ports`, or the `clock` alone, may stay ports."""
    module = netlist.module

    def without_places(named: Mapping[str, Any]) -> dict[str, Any]:
        """A moved line of Verilog should not cost a new routing."""
        return {
            name: item | {"attributes": {k: v for k, v in item["attributes"].items() if k != "src"}}
            for name, item in named.items()
        }

    top = {
        "attributes": {"top": "1"},
        "ports": {
            name: port
            for name, port in module["ports"].items()
            if ports or (clock and name == "clk")
        },
        "cells": without_places(module["cells"]) | dict(shell),
        "netnames": without_places(module["netnames"]),
    }
    return json.dumps({"modules": {"top": top}})
