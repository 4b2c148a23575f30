"""Logic made of one kind of gate, the multiplexer, and one kind of register."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

Net = int
LOW, HIGH = 0, 1


class Register(NamedTuple):
    """Takes `data` at a rising edge of `clock`, or in every moment in which `enable` is high.

    So a latch has only `enable`. `clear` wins over `preset`, and both over the rest.
    """

    output: Net
    data: Net
    clock: Net = LOW
    enable: Net = LOW
    preset: Net = LOW
    clear: Net = LOW


class MuxCircuit:
    """Nets are numbers below `size`. One that nothing drives has an unknown, steady level.

    gates    : For each gate's net: its select, and its values with that low and high.
    power_up : The first level of each register that has one.
    """

    def __init__(self, size: int = 2):
        self.size = size
        self.gates: dict[Net, tuple[Net, Net, Net]] = {}
        self.registers: list[Register] = []
        self.power_up: dict[Net, int] = {}
        self._made: dict[tuple[Net, Net, Net], Net] = {}

    def new_net(self) -> Net:
        self.size += 1
        return self.size - 1

    def mux(self, select: Net, low: Net, high: Net) -> Net:
        if select == LOW or low == high:
            return low
        if select == HIGH:
            return high
        if (low, high) == (LOW, HIGH):
            return select
        gate = (select, low, high)
        if gate not in self._made:
            self._made[gate] = net = self.new_net()
            self.gates[net] = gate
        return self._made[gate]

    def inverse(self, net: Net) -> Net:
        return self.mux(net, HIGH, LOW)

    def both(self, a: Net, b: Net) -> Net:
        return self.mux(a, LOW, b)

    def either(self, a: Net, b: Net) -> Net:
        return self.mux(a, b, HIGH)

    def connect(self, net: Net, source: Net) -> None:
        self.gates[net] = (LOW, source, source)

    def choose(self, address: Sequence[Net], entry: Callable[[int], Net], base: int = 0) -> Net:
        """`entry(address)`. An address has its lowest bit first."""
        if not address:
            return entry(base)
        *rest, top = address
        low = LOW if top == HIGH else self.choose(rest, entry, base)
        high = LOW if top == LOW else self.choose(rest, entry, base + (1 << len(rest)))
        return self.mux(top, low, high)

    def add(self, part: "MuxCircuit", joined: Mapping[Net, Net]) -> None:
        """Add a copy of `part`. `joined` says which of its nets are which of ours."""
        nets = [LOW, HIGH, *range(self.size, self.size + part.size - 2)]
        self.size += part.size - 2
        for theirs, ours in joined.items():
            nets[theirs] = ours
        for net, (select, low, high) in part.gates.items():
            self.gates[nets[net]] = (nets[select], nets[low], nets[high])
        self.registers += [Register(*[nets[net] for net in each]) for each in part.registers]
        for net, level in part.power_up.items():
            self.power_up[nets[net]] = level

    def ordered(self, wanted: Iterable[Net], loops: set[Net] | None = None) -> list[Net]:
        return in_order(self.gates, wanted, loops)

    def open_loops(self, wanted: Iterable[Net]) -> None:
        """Put an open latch into each loop, so that it can be simulated."""
        loops: set[Net] = set()
        self.ordered(wanted, loops)
        for net in loops:
            data = self.new_net()
            self.gates[data] = self.gates.pop(net)
            self.registers.append(Register(net, data, enable=HIGH))


def in_order(
    gates: Mapping[Net, Sequence[Net]], wanted: Iterable[Net], loops: set[Net] | None = None
) -> list[Net]:
    """The gates that `wanted` depend on, each after those that it reads.

    Where gates form a loop, the net at which it closes is added to `loops`.
    """
    order = []
    is_done: dict[Net, bool] = {}
    stack = [net for net in wanted if net in gates]
    while stack:
        net = stack[-1]
        if net in is_done:
            if not is_done[stack.pop()]:
                is_done[net] = True
                order.append(net)
            continue
        is_done[net] = False
        for source in gates[net]:
            if source not in is_done:
                if source in gates:
                    stack.append(source)
            elif loops is not None and not is_done[source]:
                loops.add(source)
    return order
