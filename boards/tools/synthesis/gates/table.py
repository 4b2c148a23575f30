"""A circuit's gates as arrays, for the kernels that walk through them."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.circuit import MuxCircuit, Net
from boards.tools.synthesis.gates.kernel import bound

Table = NDArray[np.int32]

NO_GATE = -1


def operands_of(circuit: MuxCircuit) -> Table:
    """A row for each net: its gate's select and two values, or else `NO_GATE`."""
    operands, gates = np.full((circuit.size, 3), NO_GATE, np.int32), circuit.gates
    rows = np.fromiter(chain.from_iterable(gates.values()), np.int32).reshape(-1, 3)
    operands[np.fromiter(gates, np.intp)] = rows
    return operands


def gates_behind(operands: Table, wanted: Iterable[Net]) -> Table:
    """`MuxCircuit.ordered` at a kernel's speed. A row is a gate's net, and then its operands."""
    order, path, met = np.zeros((3, len(operands)), np.int32)
    count = bound(_order, operands, np.fromiter(wanted, np.int32), order, path, met)()
    return np.column_stack([order[:count], operands[order[:count]]])


def _order(operands: Table, wanted: Table, order: Table, path: Table, met: Table) -> int:
    """Depth first. `met` is 1 more than the number of a gate's operands that have been followed."""
    count = 0
    for number in range(len(wanted)):
        depth = 0
        net = wanted[number]
        while net != NO_GATE:
            if met[net] == 0 and operands[3 * net] != NO_GATE:
                met[net] = 1
                path[depth] = net
                depth += 1
            net = NO_GATE
            while depth:
                gate = path[depth - 1]
                if met[gate] <= 3:
                    net = operands[3 * gate + met[gate] - 1]
                    met[gate] += 1
                    break
                order[count] = gate
                count += 1
                depth -= 1
    return count
