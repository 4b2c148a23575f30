"""Running a description on known words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, Protocol

from crypto_fpga.algorithm import MODE_BITS, Algorithm, Context, Phase, State, Step
from crypto_fpga.message import Message, cut_output, output_bits, output_blocks, padded
from crypto_fpga.word import Word
from protocol.link import LENGTH_BITS

INDEX_BITS = 16


class Turn(NamedTuple):
    """One call of a step: its `role` in its phase, and how many `times` it is called there."""

    step: Step
    at: Context
    role: Literal["before", "step", "after"]
    times: int = 1


class Watcher(Protocol):
    def took(self, block: int, turn: Turn, changes: State) -> None: ...

    def gives_output(self) -> None:
        """The digest, or a block of it, is read from the state as it is now."""


def interpreted_digest(
    algorithm: Algorithm, message: Message, watcher: Watcher | None = None
) -> bytes:
    """Run the description on known words."""
    data = b"".join(run for run, _ in padded(algorithm, message))
    size = algorithm.block_bits // 8
    state = algorithm.initial()

    def run(phases: Sequence[Phase], gives_output: bool = False) -> State:
        nonlocal state
        for turn in _turns(phases, context):
            changes = turn.step(state, turn.at)
            state = state | changes
            if watcher:
                watcher.took(start // size, turn, changes)
        if watcher and gives_output:
            watcher.gives_output()
        return state

    for start in range(0, len(data), size):
        context = Context(
            index=Word(0, INDEX_BITS),
            mode=Word(0, MODE_BITS),
            block=Word(int.from_bytes(data[start : start + size]), algorithm.block_bits),
            first=Word(start == 0, 1),
            last=Word(start + size == len(data), 1),
            length=Word(message.bits, LENGTH_BITS),
        )
        run(algorithm.block_phases())
    final = run(algorithm.final_phases(), gives_output=True)
    squeeze = partial(run, algorithm.squeeze_phases(), gives_output=True)
    return read_output(algorithm, message, final, squeeze)


def run_phases(phases: Sequence[Phase], state: State, context: Context) -> State:
    for turn in _turns(phases, context):
        state = state | turn.step(state, turn.at)
    return state


def _turns(phases: Sequence[Phase], context: Context) -> Iterator[Turn]:
    for phase in phases:
        at = replace(context, mode=Word(phase.mode, MODE_BITS))
        if phase.before:
            yield Turn(phase.before, at, "before")
        for index in range(phase.times):
            yield Turn(phase.step, replace(at, index=Word(index, INDEX_BITS)), "step", phase.times)
        if phase.after:
            yield Turn(phase.after, at, "after")


def read_output(
    algorithm: Algorithm, message: Message, state: State, squeeze: Callable[[], State]
) -> bytes:
    """The digest, given the final `state`. `squeeze` gives the state for each further block."""
    bits, output = output_bits(algorithm, message), bytearray()
    for number in range(output_blocks(algorithm, bits)):
        block = algorithm.digest(squeeze() if number else state)
        output += int(block).to_bytes(algorithm.offered_bits // 8)
    return cut_output(algorithm, bytes(output), bits)
