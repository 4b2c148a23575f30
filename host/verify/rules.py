"""Holding a user's core to the rules that the monitor knows, even where its digests are right."""

from bisect import bisect
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import groupby, islice
from typing import NamedTuple

from boards.simulation.board import Simulation
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.driver.runners import port_pauses
from host.verify.repeat import (
    Circumstances,
    advice,
    message_arguments,
    simulation_options,
    trace_option,
)
from protocol.errors import BoardError, InputError
from protocol.link import Link

# Python looks at each cycle, so it begins no message after the first, and ends any at the second.
ENOUGH_CYCLES, MAX_CYCLES = 20_000, 200_000
# On a link it drives each cycle too.
_ENOUGH_LINK_CYCLES = 2_000
_CYCLES_AFTER = 5_000


class Breach(NamedTuple):
    """`problem` is the rule that is broken, and `command` repeats it."""

    cycle: int
    problem: str
    command: list[str]


def require_rules(spec: CoreSpec, messages: Sequence[Message], simulation: Simulation) -> None:
    """Raises `BoardError` for the first rule that is broken. A hang is left to the vectors."""
    assert spec.user
    watch = _on_link if spec.user.manifest.has_own_link else _at_ports
    if breach := watch(spec, messages, simulation):
        cycle, problem, command = breach
        heading = f"{spec.name} breaks its protocol in cycle {cycle}: {problem}"
        repeat = Circumstances(command=[*command, *simulation_options(simulation), *trace_option()])
        raise BoardError("\n".join([heading, *advice(repeat)]))


def _at_ports(spec: CoreSpec, messages: Sequence[Message], simulation: Simulation) -> Breach | None:
    # Imported here, since a command on a link never needs them.
    from boards.benches.own_ports import own_ports
    from boards.benches.ports import PortBench

    assert spec.user
    design, _ = own_ports(spec)
    bench = PortBench(design, spec, seed=simulation.seed, record=True, watchdog_cycles=MAX_CYCLES)
    ends = []
    with closing(bench), suppress(BoardError):
        for result in bench.results([messages], port_pauses(simulation)):
            ends.append(result.end)
            if result.end > ENOUGH_CYCLES:
                break
    # What follows the last digest may break a rule too, or end in a hang.
    followed = min(max(ends, default=0) + _CYCLES_AFTER, MAX_CYCLES)
    roles = {port: port.removeprefix("probe_") for port in bench.widths if "probe_" in port}
    cycles = islice(enumerate(bench.levels(roles | {"rst": "in_reset"})), followed)
    for in_reset, group in groupby(cycles, key=lambda pair: pair[1]["in_reset"]):
        # Until the reset has taken hold, a core's outputs mean nothing.
        if in_reset:
            continue
        numbers, levels = zip(*group)
        at_rest = dict.fromkeys(levels[0], 0)
        if first := min(spec.user.broken_rules(messages[0], [at_rest, *levels]), default=None):
            place, problem = first
            cycle = numbers[place]
            # The next message may be on offer already.
            *earlier, last = messages[: bisect(ends, cycle) + 2]
            command = ["hash", *message_arguments(spec, last, earlier), "--link", Link.PORTS]
            return Breach(cycle, problem, command)
    return None


def _on_link(spec: CoreSpec, messages: Sequence[Message], simulation: Simulation) -> Breach | None:
    from boards.benches.link import LinkBench
    from host.verify.monitor import violations

    link, cycles = spec.default_link, 0
    bench = LinkBench(spec, link, simulation.seed)
    # It refuses a message that takes longer than it can record.
    with closing(bench.model), suppress(InputError):
        for message in messages:
            recording = bench.run(message)
            recording.fault = None
            if found := violations(spec, link, recording):
                command = ["monitor", *message_arguments(spec, message)]
                return Breach(found[0].cycle, found[0].problem, command)
            if (cycles := cycles + len(recording.link)) > _ENOUGH_LINK_CYCLES:
                break
    return None
