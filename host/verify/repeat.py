"""Finding a short command that repeats a failure. Each candidate is run before it is offered."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

from boards.simulation.board import Simulation
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.driver.runners import simulated
from protocol.errors import BoardError, InputError, ToolError
from protocol.link import Link

# Longer messages do not fit a command line.
SHORT_BITS = 8 * 8192
# A fault may lie in what these messages left behind.
EARLIER_MESSAGES = 4
# One unset flip-flop is wrong under half of all seeds, and a rare stall needs more.
_SEEDS_TO_TRY = 32


@dataclass(frozen=True)
class Circumstances:
    """How a message was run.

    earlier : The messages just before it.
    command : The arguments of the whole run, for when no single message repeats its failure.
    """

    simulation: Simulation = Simulation()  # noqa: RUF009
    earlier: Sequence[Message] = ()
    command: Sequence[str] = ()

    def cause(self, spec: CoreSpec, link: Link) -> str | None:
        """What a failure points to, if it needs just these circumstances."""
        user, at_ports = spec.user, link is Link.PORTS
        key = None
        if self.simulation.stall_chance:
            found = "It fails when the ports stall: check that no word moves without its handshake."
            if user and user.manifest.program.addresses:
                found = (
                    "It fails when the bus pauses, overlaps accesses, or addresses other slaves."
                )
            if at_ports:
                key = "stalls = false"
        elif self.earlier:
            found = "It fails when messages follow each other: check what one leaves for the next."
            if at_ports and user and not user.promises.reset_between:
                key = "reset_between = true"
        elif self.simulation.seed:
            found = (
                "It fails with random values in the registers at power-up: "
                "look for a register without a reset, or an open input."
            )
            key = "starts_from_zero = true"
        else:
            return None
        if user and key:
            found += f" If the core is meant to be so, put `{key}` in its manifest."
        return found


def find_repeat(
    spec: CoreSpec, link: Link, message: Message, expected: bytes, seen: Circumstances
) -> Circumstances:
    """The simplest circumstances in which `checker hash` fails too, or else just the whole run."""
    if message.bits <= SHORT_BITS and len(expected) == len(model_digest(spec.algorithm, message)):
        try:
            for candidate in _candidates(message, seen):
                if fails(spec, link, message, expected, candidate):
                    words = _hash_command(spec, link, message, expected, candidate)
                    return replace(candidate, command=[*words, *trace_option()])
        except ToolError:
            pass  # On a real board there may be no simulator.
    return Circumstances(command=seen.command)


def command_line(circumstances: Circumstances) -> str | None:
    return shlex.join(["checker", *circumstances.command]) if circumstances.command else None


def advice(circumstances: Circumstances) -> list[str]:
    """The lines that close an explanation."""
    if not circumstances.command:
        return []
    waveform = " with a waveform" if "--trace" in circumstances.command else ""
    return [f"To repeat it{waveform}:", f"  {command_line(circumstances)}"]


def simulation_options(simulation: Simulation) -> list[str]:
    values = {"--seed": simulation.seed, "--stalls": simulation.stall_chance}
    return [word for option, value in values.items() if value for word in (option, str(value))]


def trace_option() -> list[str]:
    """With a name that no file has yet."""
    names = chain(["mismatch.vcd"], (f"mismatch-{number}.vcd" for number in count(2)))
    return ["--trace", next(name for name in names if not os.path.lexists(name))]


def message_arguments(
    spec: CoreSpec, message: Message, earlier: Sequence[Message] = ()
) -> list[str]:
    """The core and the message, as `hash` and `monitor` take them. Only `hash` takes `earlier`."""
    core = spec.reference
    if message.keying:
        core = message.keying.applied_to(Keying.split_off(core)[0])
    words = [core, "--hex", message.to_bytes().hex(), "--bits", str(message.bits)]
    if spec.algorithm.output_block_bits and message.output_bits:
        words += ["--output-bits", str(message.output_bits)]
    for each in earlier:
        words += ["--after", message_word(each)]
    return words


def message_word(message: Message) -> str:
    """A message as `hash --after` takes it: `HEX[:BITS[:OUTPUT_BITS]]`."""
    output = f":{message.output_bits}" if message.output_bits else ""
    return f"{message.to_bytes().hex()}:{message.bits}{output}"


def parse_message_word(word: str) -> Message:
    digits, *numbers = word.split(":")
    if len(numbers) > 2 or not all(each.isdecimal() and len(each) < 20 for each in numbers):
        raise InputError(f"{word[:40]!r} is not HEX, HEX:BITS or HEX:BITS:OUTPUT_BITS.")
    bits, output_bits = [*map(int, numbers), None, None][:2]
    return Message.from_hex(digits, bits).with_output(output_bits)


def _candidates(message: Message, seen: Circumstances) -> Iterator[Circumstances]:
    earlier = tuple(each for each in seen.earlier if each.bits <= SHORT_BITS)
    # One command has one key.
    earlier = tuple(each.with_keying(message.keying) for each in earlier)
    # A message after itself also shows a digest that the next message's first words spoil.
    histories = list(dict.fromkeys([(), earlier[-1:], (message,), earlier]))
    seed, stalls = seen.simulation.seed, seen.simulation.stall_chance
    seeds = [seed, *range(1, _SEEDS_TO_TRY + 1)] if seed else []
    for chance in dict.fromkeys([0, stalls]):
        for history in histories:
            yield Circumstances(Simulation(stall_chance=chance), history)
        for history in histories:
            for each in seeds:
                yield Circumstances(Simulation(stall_chance=chance, seed=each), history)


def fails(
    spec: CoreSpec, link: Link, message: Message, expected: bytes, candidate: Circumstances
) -> bool:
    simulation = candidate.simulation
    if simulation.seed:
        # A build that traces has more signals, so the same seed gives it other initial values.
        simulation = replace(simulation, trace=Path(os.devnull))
    right = [*(model_digest(spec.algorithm, each) for each in candidate.earlier), expected]
    try:
        with closing(simulated(spec, link, simulation)) as runner:
            replies = runner.run([*candidate.earlier, message], back_to_back=True)
            return [digest for _, digest, _ in replies] != right
    except BoardError:
        return True


def _hash_command(
    spec: CoreSpec, link: Link, message: Message, expected: bytes, found: Circumstances
) -> list[str]:
    words = ["hash", *message_arguments(spec, message, found.earlier)]
    if expected != model_digest(spec.algorithm, message):
        words += ["--expect", expected.hex()]
    return [*words, "--link", link, *simulation_options(found.simulation)]
