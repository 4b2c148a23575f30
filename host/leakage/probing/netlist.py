"""A core's mapped netlist inside its bench, and where the one ends and the other begins."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from boards.tools.cache import cached_value, source_hash
from boards.tools.synthesis.asic import Asic, cell_models
from boards.tools.synthesis.gates.circuit import HIGH, LOW, Circuit, Net
from boards.tools.synthesis.gates.flat import flatten, net_names
from boards.tools.synthesis.job import Job, Limits
from boards.tools.synthesis.step import yowasp
from boards.tools.synthesis.targets import find_target
from crypto_fpga.gateware.verilog import Design

TARGET = "asic180"
# The instance of a user's core in `leakage_design`.
_USERS = re.compile(r"^(\$flatten)?\\?user\.")


@dataclass(frozen=True)
class ProbedNetlist:
    """probes : The outputs of the core's cells.
    inputs : The nets that the bench gives the core. They are taken to be free of glitches.
    """

    circuit: Circuit
    ports: Mapping[str, Sequence[Net]]
    cells: int
    probes: list[Net]
    inputs: set[Net]
    names: dict[Net, str]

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


def mapping_job(design: Design) -> tuple[Asic, Job]:
    """Each module is mapped alone, since a designer keeps shares apart by their boundaries."""
    target = find_target(TARGET)
    assert isinstance(target, Asic)
    return target, Job(design, target.defaults, keep_hierarchy=True)


def probed_netlist(design: Design, is_users: bool) -> ProbedNetlist:
    """Of a `leakage_design`."""
    target, job = mapping_job(design)
    liberty = target.liberty_of(job)

    def make() -> ProbedNetlist:
        module = target.mapped(job, Limits()).netlist.module
        flat = flatten(module, cell_models(liberty), Limits())
        names = {net: _USERS.sub("", name) for net, name in net_names(module).items()}
        probes: list[Net] = []
        read: set[Net] = set()
        cells = [pair for pair in zip(module["cells"], flat.cells) if _is_cores(pair[0], is_users)]
        for name, cell in cells:
            outputs = [net for pin in cell.model.outputs for net in cell.pins.get(pin, ())]
            probes += outputs
            read.update(net for pin in cell.model.inputs for net in cell.pins.get(pin, ()))
            if cell.model.circuit.registers and "$" not in name:
                names[outputs[0]] = _USERS.sub("", name).removesuffix("_reg")
        # As in Verilator and on an FPGA.
        flat.circuit.power_up.update({each.output: 0 for each in flat.circuit.registers})
        inputs = read - {LOW, HIGH, *probes}
        return ProbedNetlist(flat.circuit, flat.ports, len(cells), probes, inputs, names)

    flow = (
        source_hash("boards.tools.synthesis"),
        yowasp("yosys").version,
        Path(__file__).read_text(),
    )
    return cached_value("probed-netlist", (design.content_hash, liberty, flow), make)


def _is_cores(cell: str, is_users: bool) -> bool:
    return not is_users or bool(_USERS.match(cell))
