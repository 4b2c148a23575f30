"""How a netlist's registers are clocked, which decides whether a tool's Fmax can be trusted."""

from collections.abc import Iterable, Mapping
from typing import Any

from boards.tools.synthesis.gates.circuit import HIGH, LOW, MuxCircuit, Net
from boards.tools.synthesis.gates.flat import FlatDesign, net_name
from boards.tools.synthesis.job import Clocking


def find_clocking(design: FlatDesign, module: Mapping[str, Any]) -> dict[Clocking, str]:
    """Whatever is not a flip-flop on the rising edge of `clk`, each with a register as example."""
    circuit = design.circuit
    (main,) = design.ports["clk"]
    found: dict[Clocking, Net] = {}
    for enable, output in {each.enable: each.output for each in circuit.registers}.items():
        if enable != LOW:
            # A latch that the clock does not close is timed by no clock, just like a loop.
            is_clocked = LOW in (_level(circuit, enable, {main: level}) for level in (LOW, HIGH))
            found.setdefault(Clocking.LATCH if is_clocked else Clocking.LOOP, output)
    for clock, output in {each.clock: each.output for each in circuit.registers}.items():
        levels = [_level(circuit, clock, {main: level}) for level in (LOW, HIGH)]
        if levels == [HIGH, LOW]:
            found.setdefault(Clocking.FALLING, output)
        elif levels == [None, None]:
            found.setdefault(Clocking.DERIVED, output)
        elif None in levels:
            found.setdefault(Clocking.GATED, output)
    return {kind: net_name(module, net) for kind, net in found.items()}


def _level(circuit: MuxCircuit, net: Net, given: Mapping[Net, int]) -> int | None:
    """The level that `given` forces on a net, if it forces one."""
    return forced_levels(circuit, [net], given).get(net)


def forced_levels(
    circuit: MuxCircuit, nets: Iterable[Net], given: Mapping[Net, int]
) -> dict[Net, int | None]:
    """The levels that `given` forces on `nets`, and on the gates behind them."""
    known: dict[Net, int | None] = {LOW: LOW, HIGH: HIGH, **given}
    for gate in circuit.ordered(nets):
        select, low, high = map(known.get, circuit.gates[gate])
        if select == LOW or low == high:
            known[gate] = low
        else:
            known[gate] = high if select == HIGH else None
    return known
