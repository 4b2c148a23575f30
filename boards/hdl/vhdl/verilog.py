"""GHDL's netlist as Verilog-2005.

Before version 5, the Verilog that GHDL writes is wrong for wide constants, `when others`, variable
indices, signed arithmetic, initial values and more. Its netlist is right.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from boards.hdl.vhdl.expressions import EXPRESSIONS
from boards.hdl.vhdl.netlist import (
    WIRES,
    Gate,
    Module,
    Net,
    Unsupported,
    source_bit,
)

_REGISTERS = ("dff", "idff", "adff", "iadff")
_MEMORY_PORTS = ("mem_rd", "mem_rd_sync", "mem_wr_sync")


@dataclass
class Instantiated:
    """What an instance instantiates. `spell` gives that module's spelling of a port."""

    module: Module
    name: str
    parameters: dict[str, str] = field(default_factory=dict)
    spell: Callable[[str], str] = str


def as_verilog(module: Module, name: str, targets: dict[Gate, Instantiated]) -> str:
    return "\n".join(_Writer(module, targets).lines(name)) + "\n"


def escaped(name: str) -> str:
    """A VHDL name may be a keyword of Verilog."""
    return f"\\{name} "


def _range(width: int) -> str:
    return f"[{width - 1}:0] " if width > 1 else ""


def _literal(bits: str) -> str:
    # Tools limit the length of a number.
    if len(bits) > 4096:
        parts = [_literal(bits[at : at + 4096]) for at in range(0, len(bits), 4096)]
        return f"{{{', '.join(parts)}}}"
    return f"{len(bits)}'b{bits}" if "x" in bits else f"{len(bits)}'h{int(bits, 2):x}"


class _Writer:
    def __init__(self, module: Module, targets: dict[Gate, Instantiated]):
        self.module, self.targets = module, targets
        self._taken = {*module.inputs, *module.outputs}
        self.names = {net: escaped(name) for name, net in module.inputs.items()}
        self.registers: set[Net] = set()
        self.used: dict[Net, None] = {}
        for gate in module.gates:
            if gate.name and not gate.is_instance and gate.outputs:
                self.names[gate.outputs[0]] = self._fresh(gate.name)
        # So that a critical path shows the user's names.
        holders = [(gate.name, gate.inputs[0]) for gate in module.gates if gate.is_a(*WIRES)]
        for name, net in [*holders, *module.outputs.items()]:
            if name and net.gate and net.gate.is_a(*_REGISTERS) and net not in self.names:
                self.names[net] = self._fresh(f"{name}_reg")

    def lines(self, name: str) -> Iterator[str]:
        ports = [
            f"  {direction} {_range(net.width)}{escaped(port)}"
            for direction, nets in (("input", self.module.inputs), ("output", self.module.outputs))
            for port, net in nets.items()
            if net.width
        ]
        assignments = [
            f"assign {escaped(port)}= {self.value(net)};"
            for port, net in self.module.outputs.items()
            if net.width
        ]
        # Only what the outputs need, found from them backwards.
        statements: dict[Gate, list[str]] = {}
        waiting = list(self.used)
        declared: list[Net] = []
        while waiting:
            net = waiting.pop()
            if not net.gate:
                continue
            declared.append(net)
            if net.gate not in statements:
                before = len(self.used)
                statements[net.gate] = list(self._statements(net.gate))
                newest = reversed(self.used)
                waiting += [next(newest) for _ in range(len(self.used) - before)]
        yield f"module {escaped(name)}(\n" + ",\n".join(ports) + "\n);"
        for net in declared:
            yield self._declaration(net)
        for gate in self.module.gates:
            if statements.get(gate):
                first, *rest = statements[gate]
                yield f"  {first}" + (f"  // {gate.place.rpartition(':')[0]}" if gate.place else "")
                yield from (f"  {line}" for line in rest)
        yield from (f"  {line}" for line in assignments)
        yield "endmodule"

    def name(self, net: Net) -> str:
        if net not in self.names:
            self.names[net] = self._fresh(f"n{len(self.names)}").strip("\\ ")
        self.used.setdefault(net)
        return self.names[net]

    def value(self, net: Net) -> str:
        if not net.width:
            return "1'b0"
        bits = net.bits
        return _literal(bits) if bits else self.name(net)

    def _fresh(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return escaped(name)

    def _declaration(self, net: Net) -> str:
        assert net.gate
        if net.gate.is_a("memory", "memory_init"):
            width = _word_bits(net.gate)
            return f"  reg {_range(width)}{self.names[net]}[0:{net.width // width - 1}];"
        return (
            f"  {'reg' if net in self.registers else 'wire'} {_range(net.width)}{self.names[net]};"
        )

    def _statements(self, gate: Gate) -> Iterator[str]:
        if gate.is_instance:
            return self._instance(gate)
        if gate.kind in ("memory", "memory_init"):
            return self._memory(gate)
        if gate.kind in _MEMORY_PORTS:
            return self._read_port(gate)
        if gate.kind in _REGISTERS:
            return self._register(gate)
        if gate.kind in ("pmux", "dyn_insert", "dyn_insert_en") or _latched_arm(gate):
            return self._process(gate)
        # An inout gate has a second output, for the port.
        return (f"assign {self.name(net)} = {self._expression(gate)};" for net in gate.outputs)

    def _expression(self, gate: Gate) -> str:
        kind, inputs, width = gate.kind, gate.inputs, gate.outputs[0].width
        if bits := gate.outputs[0].bits:
            return _literal(bits)
        if kind in WIRES and not inputs[0].width:
            return self.value(inputs[1]) if len(inputs) > 1 else _literal("x" * width)
        if kind in EXPRESSIONS:
            values = [] if kind.endswith("edge") else [self.value(net) for net in inputs]
            return EXPRESSIONS[kind].format(*values, w=width)
        if gate.is_concat:
            # Tools limit the length of a line.
            parts = [self.value(net) for net in inputs if net.width]
            rows = [", ".join(parts[at : at + 16]) for at in range(0, len(parts), 16)]
            return "{" + ",\n    ".join(rows) + "}"
        if kind in ("extract", "utrunc", "strunc", "dyn_extract"):
            whole, low = self.name(inputs[0]), gate.values[0] if gate.values else 0
            if inputs[0].width == width:
                return whole
            if kind == "dyn_extract":
                return f"{whole}[{self.value(inputs[1])} + {low} +: {width}]"
            return f"{whole}[{low + width - 1}:{low}]" if width > 1 else f"{whole}[{low}]"
        if kind == "memidx":
            return f"{self.value(inputs[0])} * {gate.values[0]}"
        what = "a register with two clocks" if kind in ("mdff", "midff") else f"GHDL's gate {kind}"
        raise Unsupported(f"{gate.place}: {what} has no Verilog here")

    def _process(self, gate: Gate) -> Iterator[str]:
        self.registers.add(gate.outputs[0])
        out = self.name(gate.outputs[0])
        if arm := _latched_arm(gate):
            level, value = self.value(gate.inputs[0]), self.value(gate.inputs[3 - arm])
            is_open = level if arm == 1 else f"!{level}"
            yield f"always @* if ({is_open}) {out} = {value};"
        elif gate.kind == "pmux":
            select, default, *choices = gate.inputs
            yield "always @* (* parallel_case *) case (1'b1)"
            for index, choice in enumerate(choices):
                chosen = self.name(select) + (f"[{index}]" if select.width > 1 else "")
                yield f"  {chosen}: {out} = {self.value(choice)};"
            yield f"  default: {out} = {self.value(default)};"
            yield "endcase"
        else:
            old, new, at, *enable = map(self.value, gate.inputs)
            part = f"{out}[{at} + {gate.values[0]} +: {gate.inputs[1].width}]"
            yield f"always @* begin {out} = {old};"
            yield f"  {''.join(f'if ({each}) ' for each in enable)}{part} = {new}; end"

    def _edge(self, net: Net) -> str:
        assert net.gate
        return f"{net.gate.kind} {self.name(net.gate.inputs[0])}"

    def _register(self, gate: Gate) -> Iterator[str]:
        self.registers.add(gate.outputs[0])
        out, edge = self.name(gate.outputs[0]), self._edge(gate.inputs[0])
        load = f"{out} <= {self.value(gate.inputs[1])};"
        if gate.kind.endswith("adff"):
            reset, value = self.name(gate.inputs[2]), self.value(gate.inputs[3])
            yield f"always @({edge} or posedge {reset}) if ({reset}) {out} <= {value}; else {load}"
        else:
            yield f"always @({edge}) {load}"
        initial = gate.inputs[-1].bits if gate.kind.startswith("i") else None
        if initial and initial.strip("x"):
            yield f"initial {out} = {_literal(initial)};"

    def _memory(self, memory: Gate) -> Iterator[str]:
        name, width = self.name(memory.outputs[0]), _word_bits(memory)
        writes: dict[str, list[str]] = {}
        for port in _ports_before(memory):
            if port.kind == "mem_wr_sync":
                _, address, clock, enable, data = port.inputs
                store = f"{name}[{self.value(address)}] <= {self.value(data)};"
                lines = writes.setdefault(self._edge(clock), [])
                lines.append(f"  if ({self.value(enable)}) {store}")
        for edge, lines in writes.items():
            yield from (f"always @({edge}) begin", *lines, "end")
        if memory.kind == "memory_init":
            initial = memory.inputs[1]
            if initial.gate and initial.gate.is_a("isignal"):
                initial = initial.gate.inputs[1]
            bits = initial.bits
            if bits is None:
                raise Unsupported(f"{memory.place}: a memory's first contents are not constant")
            yield "initial begin"
            for number, end in enumerate(range(len(bits), 0, -width)):
                if bits[end - width : end].strip("x"):
                    yield f"  {name}[{number}] = {_literal(bits[end - width : end])};"
            yield "end"

    def _read_port(self, port: Gate) -> Iterator[str]:
        earlier = _ports_before(port)
        memory = (earlier[0] if earlier else port).inputs[0]
        out, address = self.name(port.outputs[1]), self.value(port.inputs[1])
        word = f"{self.name(memory)}[{address}]"
        if port.kind == "mem_rd":
            yield f"assign {out} = {word};"
            return
        self.registers.add(port.outputs[1])
        edge = self._edge(port.inputs[2])
        # Ports act in their order, so this one sees what earlier ones write at the same edge.
        for write in earlier:
            if write.kind == "mem_wr_sync" and self._edge(write.inputs[2]) == edge:
                at, enable, data = (self.value(write.inputs[index]) for index in (1, 3, 4))
                word = f"{enable} && {at} == {address} ? {data} : {word}"
        yield f"always @({edge}) if ({self.value(port.inputs[3])}) {out} <= {word};"

    def _instance(self, gate: Gate) -> Iterator[str]:
        target = self.targets[gate]
        inputs = zip(target.module.inputs, gate.inputs)
        outputs = zip(target.module.outputs, gate.outputs)
        connections = [(port, self.value(net)) for port, net in inputs if net.width]
        connections += [(port, self.name(net)) for port, net in outputs if net.width]
        parameters = ", ".join(f".{name}({value})" for name, value in target.parameters.items())
        label = self._fresh(gate.name or "unnamed")
        yield f"{escaped(target.name)}{f'#({parameters}) ' if parameters else ''}{label}("
        yield ",\n  ".join(f"  .{escaped(target.spell(port))}({net})" for port, net in connections)
        yield ");"


def _latched_arm(gate: Gate) -> int | None:
    """The input by which a multiplexer keeps its own output."""
    if gate.kind != "mux2" or not gate.outputs[0].width:
        return None
    for arm in (1, 2):
        if source_bit((gate.inputs[arm], 0), WIRES) == (gate.outputs[0], 0):
            return arm
    return None


def _ports_before(gate: Gate) -> list[Gate]:
    """A memory and its ports form a ring through their first inputs."""
    ports = []
    while (earlier := gate.inputs[0].gate) and earlier.is_a(*_MEMORY_PORTS):
        ports.append(gate := earlier)
    return ports[::-1]


def _word_bits(memory: Gate) -> int:
    port = _ports_before(memory)[0]
    return (port.inputs[4] if port.kind == "mem_wr_sync" else port.outputs[1]).width
