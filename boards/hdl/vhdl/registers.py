"""Finding the registers that GHDL leaves as logic.

Where a reset covers only a part of a record or an array, or an array is written at a variable index
and does not become a memory, GHDL keeps "the clock rises" as a signal that steers multiplexers. The
logic around a VHDL signal then says what each bit does between edges, with that signal low, and at
an edge, with it high.
"""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from boards.hdl.vhdl.netlist import (
    WIRES,
    Bit,
    Gate,
    Module,
    Net,
    Unsupported,
    source_bit,
)

_EDGES = ("posedge", "negedge")
_CLOCKED = ("dff", "idff", "adff", "iadff", "mdff", "midff", "mem_rd_sync", "mem_wr_sync")


class _Behaviour(NamedTuple):
    """One bit of a signal: a register of `data` if `holds`, else a wire from it."""

    holds: bool
    data: Bit
    reset: tuple[Net, int] | None = None
    reset_value: Bit | None = None


def infer_registers(module: Module) -> None:
    edges = _edges_behind(module)
    if not edges:
        return
    for port, net in module.outputs.items():
        if net in edges and net in _behind(net, edges):
            module.outputs[port] = _as_signal(module, net)
    logic = _ClockedLogic(module, _edges_behind(module))
    for signal in list(module.gates):
        is_clocked = signal.is_a(*WIRES) and signal.inputs[0] in logic.edges
        if is_clocked and signal.outputs[0] in _behind(signal.inputs[0], logic.edges):
            logic.make_registers(signal)


def _edges_behind(module: Module) -> dict[Net, set[Net]]:
    """For each net that depends on a clock's edge through logic alone: those edges."""
    readers: dict[Net, list[Gate]] = defaultdict(list)
    for gate in module.gates:
        if not gate.is_instance and not gate.is_a(*WIRES, *_CLOCKED):
            for net in gate.inputs:
                readers[net].append(gate)
    edges: dict[Net, set[Net]] = defaultdict(set)
    for gate in module.gates:
        if gate.is_a(*_EDGES) and readers[gate.outputs[0]]:
            waiting = [gate.outputs[0]]
            while waiting:
                net = waiting.pop()
                if gate.outputs[0] not in edges[net]:
                    edges[net].add(gate.outputs[0])
                    waiting += [out for reader in readers[net] for out in reader.outputs]
    return dict(edges)


def _behind(start: Net, within: dict[Net, set[Net]]) -> set[Net]:
    """The nets that `start` is made of, through slices and logic that depends on an edge."""
    seen: set[Net] = set()
    waiting = [start]
    while waiting:
        net = waiting.pop()
        if net.gate and (net in within or net.gate.is_a("extract") or net.gate.is_concat):
            waiting += set(net.gate.inputs) - seen
            seen.update(net.gate.inputs)
    return seen


def _as_signal(module: Module, net: Net) -> Net:
    """An output port that keeps its value has no signal of its own in the netlist."""
    signal = module.add("signal", net.width, net)
    for gate in module.gates[:-1]:
        gate.inputs = [signal if each is net else each for each in gate.inputs]
    return signal


class _ClockedLogic:
    def __init__(self, module: Module, edges: dict[Net, set[Net]]):
        self.module, self.edges = module, edges
        # A copy of the logic, with the edges high. In the original they are low.
        self.at_edge: dict[Net, Net] = {}
        for net in edges:
            assert net.gate
            kind = "const_UB32" if net.gate.is_a(*_EDGES) else net.gate.kind
            values = [1] if net.gate.is_a(*_EDGES) else net.gate.values
            self.at_edge[net] = module.add(kind, net.width, values=values)
        for net, copy in self.at_edge.items():
            assert net.gate and copy.gate
            if not net.gate.is_a(*_EDGES):
                copy.gate.inputs = [self.at_edge.get(each, each) for each in net.gate.inputs]

    def make_registers(self, signal: Gate) -> None:
        module, [own] = self.module, signal.outputs
        shapes = []
        for index in range(own.width):
            met: set[Net] = set()
            behaviour = self._behaviour((signal.inputs[0], index), (own, index), met, signal)
            shapes.append((self._one_clock(met, signal) if behaviour.holds else None, behaviour))
        bits: list[Bit] = []
        for (edge, reset), run in groupby(shapes, lambda shape: (shape[0], shape[1].reset)):
            group = [behaviour for _, behaviour in run]
            if edge is None:
                bits += [each.data for each in group]
                continue
            data = [(self.at_edge.get(net, net), index) for _, (net, index), _, _ in group]
            kind, inputs = "dff", [edge, module.gather(data)]
            if reset:
                net, level = reset
                values = [each.reset_value for each in group if each.reset_value]
                kind = "adff"
                inputs += [net if level else module.add("not", 1, net), module.gather(values)]
            if len(signal.inputs) > 1:
                kind = f"i{kind}"
                inputs.append(
                    module.add("extract", len(group), signal.inputs[1], values=[len(bits)])
                )
            register = module.add(kind, len(group), *inputs)
            assert register.gate
            register.gate.place = signal.place
            register.gate.name = f"{signal.name or 'port'}_{len(bits)}_reg"
            bits += [(register, index) for index in range(len(group))]
        signal.inputs[0] = module.gather(bits)

    def _one_clock(self, edges: set[Net], signal: Gate) -> Net | None:
        if len({(net.gate.kind, net.gate.inputs[0]) for net in edges if net.gate}) > 1:
            raise Unsupported(f"{signal.place}: a bit of `{signal.name}` has two clocks")
        return next(iter(edges), None)

    def _behaviour(self, bit: Bit, own: Bit, met: set[Net], signal: Gate) -> _Behaviour:
        """What `bit` is between edges. Adds the edges that it depends on to `met`."""
        net, index = source_bit(bit)
        while net in self.edges and (kept := self._between_edges(net, met)):
            net, index = source_bit((kept, index))
        gate = net.gate
        if net not in self.edges or gate is None:
            return _Behaviour((net, index) == own, bit)
        if gate.kind == "mux2":
            low, high = (self._behaviour((arm, index), own, met, signal) for arm in gate.inputs[1:])
            if not (low.reset or high.reset):
                if low.holds == high.holds:
                    return _Behaviour(low.holds, bit)
                clocked, fixed = (low, high) if low.holds else (high, low)
                return _Behaviour(True, clocked.data, (gate.inputs[0], int(low.holds)), fixed.data)
        raise Unsupported(
            f"{signal.place}: `{signal.name}` is not a register with at most one asynchronous reset"
        )

    def _between_edges(self, net: Net, met: set[Net]) -> Net | None:
        """The input that a gate passes on while its select is held low by an edge."""
        gate = net.gate
        assert gate
        select, kept = {"mux2": (0, 1), "dyn_insert_en": (3, 0)}.get(gate.kind, (None, 0))
        if select is None or not self._needs_edge(gate.inputs[select]):
            return None
        met |= self.edges[gate.inputs[select]]
        return gate.inputs[kept]

    def _needs_edge(self, net: Net) -> bool:
        gate = net.gate
        if gate is None or net not in self.edges:
            return False
        if gate.kind == "and":
            return any(map(self._needs_edge, gate.inputs))
        return gate.is_a(*_EDGES) or (gate.kind == "or" and all(map(self._needs_edge, gate.inputs)))
