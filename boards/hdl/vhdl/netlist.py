"""The netlist that `ghdl --synth --out=dump` prints. GHDL's netlists-gates.ads has the gates."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

# Gates whose output is their first input.
WIRES = ("signal", "isignal", "output", "ioutput", "port", "nop", "enable", "inout", "iinout")

_NET = re.compile(r"(\S+)\{n(\d+)w(\d+)\}")
_PORT = re.compile(r"(input|output) (.*?)(?:\[(\?|\d+):?0?\])?;")


class Unsupported(Exception):
    """A part of a netlist that has no Verilog. The message starts with its place in the source."""


@dataclass(eq=False)
class Net:
    """`gate` drives it. A module's input has none."""

    width: int
    gate: "Gate | None" = None

    @cached_property
    def bits(self) -> str | None:
        """A constant's bits, the highest first, with x for any that is not 0 or 1."""
        return _constant_bits(self)


Bit = tuple[Net, int]


@dataclass(eq=False)
class Gate:
    """A gate of GHDL's, or with `is_instance` the module `kind`. Only a user's gate has a name.

    place  : FILE:LINE:COLUMN, or empty.
    values : The parameters of a gate.
    """

    kind: str
    name: str = ""
    place: str = ""
    is_instance: bool = False
    values: list[int] = field(default_factory=list)
    inputs: list[Net] = field(default_factory=list)
    outputs: list[Net] = field(default_factory=list)

    @property
    def is_concat(self) -> bool:
        return not self.is_instance and self.kind.startswith("concat")

    @cached_property
    def offsets(self) -> list[int]:
        """Where each input of a concatenation starts, from the last input to the first."""
        return list(accumulate((net.width for net in reversed(self.inputs)), initial=0))

    def is_a(self, *kinds: str) -> bool:
        return not self.is_instance and self.kind in kinds


@dataclass(eq=False)
class Module:
    """One entity with one set of generics. `outputs` holds the net that drives each port.

    generics : For a component without an entity, the kind of each of its generics.
    """

    name: str
    inputs: dict[str, Net] = field(default_factory=dict)
    outputs: dict[str, Net] = field(default_factory=dict)
    generics: dict[str, str] = field(default_factory=dict)
    gates: list[Gate] = field(default_factory=list)
    has_body: bool = False

    def add(self, kind: str, width: int, *inputs: Net, values: Iterable[int] = ()) -> Net:
        gate = Gate(kind, values=list(values), inputs=list(inputs))
        gate.outputs.append(Net(width, gate))
        self.gates.append(gate)
        return gate.outputs[0]

    def gather(self, bits: list[Bit]) -> Net:
        """A net of `bits`, the lowest first."""
        runs: list[tuple[Net, int, int]] = []
        for net, index in bits:
            if runs and runs[-1][0] is net and runs[-1][2] == index:
                runs[-1] = (net, runs[-1][1], index + 1)
            else:
                runs.append((net, index, index + 1))
        parts = [self.add("extract", end - start, net, values=[start]) for net, start, end in runs]
        return parts[0] if len(parts) == 1 else self.add("concatn", len(bits), *parts[::-1])


def source_bit(bit: Bit, through: tuple[str, ...] = ()) -> Bit:
    """Follow a bit back through slices, concatenations and the kinds of wire in `through`."""
    net, index = bit
    seen = set()
    while (gate := net.gate) and (net, index) not in seen:
        seen.add((net, index))
        if gate.is_a("extract"):
            net, index = gate.inputs[0], index + gate.values[0]
        elif gate.is_concat:
            part = bisect_right(gate.offsets, index) - 1
            net, index = gate.inputs[-1 - part], index - gate.offsets[part]
        elif gate.is_a(*through) and gate.inputs[0].width:
            net = gate.inputs[0]
        else:
            break
    return net, index


def _constant_bits(net: Net) -> str | None:
    gate = net.gate
    if gate is None or gate.is_instance:
        return None
    if gate.kind == "extract" or gate.is_concat:
        parts = []
        for part in gate.inputs:
            if (bits := part.bits) is None:
                return None
            parts.append(bits)
        whole = "".join(parts)
        end = len(whole) - (gate.values[0] if gate.values else 0)
        return whole[end - net.width : end]
    if not gate.kind.startswith("const_"):
        return None
    if gate.kind in ("const_X", "const_Z"):
        return "x" * net.width
    # A constant with unknown bits has two words for each 32: their values, and which are unknown.
    has_unknown = gate.kind in ("const_UL32", "const_log")
    words = gate.values[::2] if has_unknown else gate.values
    bits = "".join(f"{word:032b}" for word in reversed(words))
    if has_unknown:
        unknown = "".join(f"{word:032b}" for word in reversed(gate.values[1::2]))
        bits = "".join("x" if flag == "1" else bit for bit, flag in zip(bits, unknown))
    bits = bits.rjust(net.width, bits[0] if gate.kind == "const_SB32" else "0")
    return bits[len(bits) - net.width :]


def read_dump(dump: str) -> list[Module]:
    """The user's modules, in the order in which GHDL met them. The first is the top."""
    parts = re.split(r"(?m)^  module \{m\d+\} (.*)\n", dump.partition("  instance $top")[0])
    return [
        _module(name, body.splitlines())
        for name, body in zip(parts[1::2], parts[2::2])
        if not name.startswith("$")
    ]


def _module(dumped_name: str, lines: list[str]) -> Module:
    module = Module(_plain(dumped_name))
    for line in lines:
        line = line.strip()
        if port := _PORT.fullmatch(line):
            width = 0 if port[3] == "?" else int(port[3] or 0) + 1
            ports = module.inputs if port[1] == "input" else module.outputs
            name = _plain(port[2])
            # The field b of a record a, and a port a_b.
            while name in module.inputs or name in module.outputs:
                name += "_"
            ports[name] = Net(width)
        elif generic := re.fullmatch(r"parameter (.*): pval\.(.*)", line):
            module.generics[_plain(generic[1])] = generic[2]
        else:
            break
    gates = list(_gates(lines))
    if gates:
        # The first is the module seen from inside: it puts out the inputs, and takes the outputs.
        itself, *module.gates = gates
        module.has_body = True
        module.inputs = dict(zip(module.inputs, itself.outputs))
        module.outputs = dict(zip(module.outputs, itself.inputs))
        for net in itself.outputs:
            net.gate = None
    return module


def _gates(lines: list[str]) -> Iterator[Gate]:
    nets: dict[str, Net] = {}
    gates: list[Gate] = []
    place = ""
    for line in lines:
        word, _, rest = line.strip().partition(" ")
        if word == "#":
            place = rest
        elif word == "instance":
            name, kind = re.split(r"\{i\d+\}: ", rest)
            is_instance = not kind.startswith("$")
            name = _plain(name) if "\\" in name else ""
            gates.append(Gate(_plain(kind), name, place, is_instance))
            place = ""
        elif not gates:
            continue
        elif word == "parameters" and not gates[-1].is_instance:
            gates[-1].values = [int(each.rpartition("=")[2]) for each in rest.split()]
        elif word == "input":
            # An input that nothing drives is as one of no bits.
            found = _NET.search(rest.partition("<-")[2])
            net = nets.setdefault(found[2], Net(int(found[3]))) if found else Net(0)
            gates[-1].inputs.append(net)
        elif word == "outputs":
            for _, number, width in _NET.findall(rest):
                net = nets.setdefault(number, Net(int(width)))
                net.gate = gates[-1]
                gates[-1].outputs.append(net)
    yield from gates


def _plain(dumped: str) -> str:
    """`\\a.\\b` is the field, or the part of a generate statement, `a_b`."""
    return re.sub(r"\W", "_", re.sub(r"[\\$]", "", dumped).replace("%", "n"), flags=re.ASCII)
