"""Holding a user's core to the rules that the monitor knows, even where its digests are right."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby, islice

from boards.simulation.board import Simulation
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.driver.runners import port_pauses
from host.verify.repeat import (
    Circumstances,
    advice,
    message_word,
    simulation_options,
    trace_option,
)
from protocol.errors import BoardError
from protocol.link import Link

# Python looks at each cycle, so a slow core is followed only this far.
MAX_CYCLES = 20_000


def require_rules(spec: CoreSpec, messages: Sequence[Message], simulation: Simulation) -> None:
    """Raises `BoardError` for the first rule that is broken. A hang is left to the vectors."""
    assert spec.user
    if spec.user.manifest.has_own_link:
        problems = _on_link(spec, messages[-1], simulation)
    else:
        problems = _at_ports(spec, messages, simulation)
    if first := min(problems, default=None):
        cycle, problem, command = first
        heading = f"{spec.name} breaks its protocol in cycle {cycle}: {problem}"
        repeat = Circumstances(command=[*command, *simulation_options(simulation), *trace_option()])
        raise BoardError("\n".join([heading, *advice(repeat)]))


def _at_ports(
    spec: CoreSpec, messages: Sequence[Message], simulation: Simulation
) -> Iterator[tuple[int, str, list[str]]]:
    # Imported here, since a command on a link never needs them.
    from boards.benches.own_ports import own_ports
    from boards.benches.ports import PortBench

    assert spec.user
    design, _ = own_ports(spec)
    bench = PortBench(design, spec, seed=simulation.seed, record=True, watchdog_cycles=MAX_CYCLES)
    with closing(bench), suppress(BoardError):
        for _ in bench.results([messages], port_pauses(simulation)):
            if bench.cycles > MAX_CYCLES:
                break
    roles = {port: port.removeprefix("probe_") for port in bench.widths if "probe_" in port}
    cycles = islice(enumerate(bench.levels(roles | {"rst": "in_reset"})), MAX_CYCLES)
    *earlier, last = messages
    command = ["hash", spec.reference, *_message_options(last), "--link", Link.PORTS]
    command += [word for each in earlier for word in ("--after", message_word(each))]
    for in_reset, group in groupby(cycles, key=lambda pair: pair[1]["in_reset"]):
        numbers, levels = zip(*group)
        # Until the reset has taken hold, a core's outputs mean nothing.
        at_rest = dict.fromkeys(levels[0], 0)
        for cycle, problem in () if in_reset else spec.user.broken_rules(last, [at_rest, *levels]):
            yield numbers[cycle], problem, command


def _on_link(
    spec: CoreSpec, message: Message, simulation: Simulation
) -> Iterator[tuple[int, str, list[str]]]:
    from boards.benches.link import LinkBench
    from host.verify.monitor import violations

    link = spec.default_link
    recording = LinkBench(spec, link, simulation.seed).run(message, patience_cycles=MAX_CYCLES)
    recording.fault = None
    for cycle, problem in violations(spec, link, recording):
        yield cycle, problem, ["monitor", spec.reference, *_message_options(message)]


def _message_options(message: Message) -> list[str]:
    output = ["--output-bits", str(message.output_bits)] if message.output_bits else []
    return ["--hex", message.to_bytes().hex(), "--bits", str(message.bits), *output]
