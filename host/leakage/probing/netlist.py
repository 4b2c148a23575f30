"""A core's mapped netlist inside its bench, and where the one ends and the other begins."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from boards.benches.traces import TraceBench
from boards.tools.cache import cached_value, source_hash
from boards.tools.run import ToolFailedError
from boards.tools.synthesis.asic import Asic, cell_models, map_cells
from boards.tools.synthesis.gates.circuit import HIGH, LOW, MuxCircuit, Net
from boards.tools.synthesis.gates.flat import Cell, FlatDesign, flatten, net_names
from boards.tools.synthesis.job import Job, Limits
from boards.tools.synthesis.step import yowasp
from boards.tools.synthesis.targets import find_target
from boards.tools.synthesis.yosys import Netlist, readers
from crypto_fpga.gateware.verilog import Design

TARGET = "asic180"
# The instance of a user's core in `leakage_design`.
_USERS = re.compile(r"^(\$flatten)?\\?user\.")


@dataclass(frozen=True)
class ProbedNetlist:
    """probes : The outputs of the core's cells.
    inputs : The nets that the bench gives the core. They are taken to be free of glitches.
    """

    circuit: MuxCircuit
    ports: Mapping[str, Sequence[Net]]
    cells: int
    probes: list[Net]
    inputs: set[Net]
    names: dict[Net, str]

    @property
    def has_two_phases(self) -> bool:
        """Whether anything may happen as the clock falls."""
        gates, clocks = self.circuit.gates, set()
        for clock in {each.clock for each in self.circuit.registers}:
            # A buffer is a gate with the same net at both sides.
            while clock in gates and gates[clock][1] == gates[clock][2]:
                clock = gates[clock][1]
            clocks.add(clock)
        return clocks != {*self.ports["clk"]}

    def plain_inputs(self, bench: TraceBench) -> set[Net]:
        """Those that may carry the message unmasked."""
        return set() if bench.takes_shares else self.inputs - {*self.ports.get("random", ())}

    def name(self, net: Net) -> str:
        """Mapping leaves most nets without a name. Those are called after the nearest that has."""
        if net in self.names:
            return self.names[net]
        waiting, met = deque([net]), {net}
        while waiting:
            for reader in self._readers.get(waiting.popleft(), ()):
                if reader in self.names:
                    # A register's model may have a gate between its bit and its output.
                    return (
                        f"before {self.names[reader]}"
                        if net in self.circuit.gates
                        else self.names[reader]
                    )
                if reader not in met:
                    met.add(reader)
                    waiting.append(reader)
        return f"net {net}"

    @cached_property
    def _readers(self) -> dict[Net, list[Net]]:
        readers: dict[Net, list[Net]] = {}
        stores = ((each.output, [each.data]) for each in self.circuit.registers)
        for output, operands in (*stores, *self.circuit.gates.items()):
            for operand in operands:
                readers.setdefault(operand, []).append(output)
        return readers


def mapped(design: Design, for_timing: bool) -> tuple[Netlist, str]:
    """The netlist and its library. Each module is mapped alone, since a designer keeps shares
    apart by their boundaries. Buffers and sizes change nothing that a probe sees."""
    target, job = _target_and_job(design)
    liberty = target.liberty_of(job)
    first, second = readers(design)
    try:
        return map_cells(liberty, Limits(), job, first, not for_timing), liberty
    except ToolFailedError as error:
        with suppress(ToolFailedError):
            return map_cells(liberty, Limits(), job, second, not for_timing), liberty
        raise error


def core_cells(module: Mapping[str, Any], flat: FlatDesign, is_users: bool) -> dict[str, Cell]:
    """By name. Around a built-in core, the bench has no logic that touches the data."""
    named = zip(module["cells"], flat.cells)
    return {name: cell for name, cell in named if not is_users or _USERS.match(name)}


def probed_netlist(design: Design, is_users: bool, for_timing: bool = False) -> ProbedNetlist:
    """Of a `leakage_design`."""

    def make() -> ProbedNetlist:
        netlist, liberty = mapped(design, for_timing)
        module = netlist.module
        flat = flatten(module, cell_models(liberty), Limits())
        names = {net: _USERS.sub("", name) for net, name in net_names(module).items()}
        probes: list[Net] = []
        read: set[Net] = set()
        cells = core_cells(module, flat, is_users)
        for name, cell in cells.items():
            outputs = [net for pin in cell.model.outputs for net in cell.pins.get(pin, ())]
            probes += outputs
            read.update(net for pin in cell.model.inputs for net in cell.pins.get(pin, ()))
            if cell.model.circuit.registers and "$" not in name:
                names[outputs[0]] = _USERS.sub("", name).removesuffix("_reg")
        # As in Verilator and on an FPGA.
        flat.circuit.power_up.update({each.output: 0 for each in flat.circuit.registers})
        inputs = read - {LOW, HIGH, *probes}
        return ProbedNetlist(flat.circuit, flat.ports, len(cells), probes, inputs, names)

    target, job = _target_and_job(design)
    flow = source_hash("boards.tools.synthesis"), yowasp("yosys").version, target.liberty_of(job)
    key = design.content_hash, for_timing, flow, Path(__file__).read_text()
    return cached_value("probed-netlist", key, make)


def _target_and_job(design: Design) -> tuple[Asic, Job]:
    target = find_target(TARGET)
    assert isinstance(target, Asic)
    return target, Job(design, target.defaults, keep_hierarchy=True)
