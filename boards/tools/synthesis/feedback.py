"""Opening the loops that latches become in an FPGA's LUTs, so that nextpnr can time through them.

A latch that logic opens, and not the clock, is usually an accident: a case that assigns nothing.
It passes its data on like any LUT, and its feedback only holds a level that has already arrived.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

_LOGIC = re.compile("LUT|INV|CCU2|CARRY")
# Stands for whatever reads an output port.
_OUTSIDE = ""

Graph = Mapping[str, set[str]]


def feedback_readers(module: Mapping[str, Any]) -> dict[int, set[str]] | None:
    """For each latch's output net, the cells through which it feeds itself.

    `None` if opening the loops there could hide a real path: if the clock reaches a loop, or if
    more than one net leaves it.
    """
    cells = module["cells"]
    logic = {name for name, cell in cells.items() if _LOGIC.search(cell["type"])}
    readers = defaultdict(set)
    for name, cell in cells.items():
        for net in _nets(cell, "input"):
            readers[net].add(name)
    for port in module["ports"].values():
        if port["direction"] == "output":
            for net in port["bits"]:
                readers[net].add(_OUTSIDE)
    after: dict[str, set[str]] = {name: set() for name in logic}
    before: dict[str, set[str]] = {name: set() for name in logic}
    for name in logic:
        for net in _nets(cells[name], "output"):
            for reader in readers[net] & logic:
                after[name].add(reader)
                before[reader].add(name)

    clocked = _reached(after, readers[module["ports"]["clk"]["bits"][0]] & logic, logic)
    suspects = _unsortable(after) & _unsortable(before)
    found = {}
    while suspects:
        cell = min(suspects)
        loop = _reached(after, after[cell], suspects) & _reached(before, before[cell], suspects)
        suspects -= loop | {cell}
        if loop:
            nets = (net for name in loop for net in _nets(cells[name], "output"))
            exits = [net for net in nets if readers[net] - loop]
            if len(exits) != 1 or loop & clocked:
                return None
            found[exits[0]] = readers[exits[0]] & loop
    return found or None


def _nets(cell: Mapping[str, Any], direction: str) -> list[Any]:
    pins = [pin for pin in cell["connections"] if cell["port_directions"][pin] == direction]
    return [net for pin in pins for net in cell["connections"][pin]]


def _reached(graph: Graph, starts: Iterable[str], within: set[str]) -> set[str]:
    reached: set[str] = set()
    newest = within.intersection(starts)
    while newest:
        reached |= newest
        newest = {each for name in newest for each in graph[name] if each in within} - reached
    return reached


def _unsortable(graph: Graph) -> set[str]:
    """The cells in loops, and those that wait for them."""
    sorter, left = TopologicalSorter(graph), set(graph)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        left.difference_update(ready)
        sorter.done(*ready)
    return left
