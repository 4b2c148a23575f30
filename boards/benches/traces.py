"""Simulated power traces: the bits that change in a core in each cycle of a message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boards.benches.script import Bytes, Script
from boards.benches.streams import StopReason, Streams
from boards.design_hash import cached_for_core
from boards.tools.cache import source_hash
from boards.tools.port_rows import byte_places, row_bytes
from boards.tools.verilator.model import Model
from boards.tools.verilator.probe import LEFT_OUT, Probe, build_probed, variables
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.masking import Masking
from crypto_fpga.gateware.verilog import Design
from protocol.commands import DEFAULT_WATCHDOG_CYCLES
from protocol.errors import BoardError, InputError

MAX_TRACE_CYCLES = 1 << 15
# Larger buffers would each come fresh from the system, which costs more than the calls.
_TRACES_IN_A_FEED = 128
# What `leakage_design` puts around a built-in core, whose nets are in the same module.
_BENCH_NETS = re.compile(r"clk|random|events?\d?|(data|digest)_0")


class Event(IntEnum):
    """The first bits of a `leakage_design`'s port `events`."""

    RESETS, BEGINS, GIVES, CROSSES = range(4)


class Traces(NamedTuple):
    """What one run of a `TraceBench` gives.

    samples : A row for each trace, and a column for each cycle. After a trace's end it is 0.
    cycles  : The length of each trace.
    counted : For each cycle, whether any trace has more in it than a plain word on its way.
    digests : For each message of a trace, a row for each trace.
    details : As in `Probe`.
    """

    samples: NDArray[Any]
    cycles: NDArray[Any]
    counted: NDArray[Any]
    digests: list[Bytes]
    details: NDArray[Any]


@dataclass(frozen=True)
class TraceBench:
    """A core, ready to give traces. It can be sent to a machine that has only the tools.

    registers : By module. `None` to watch every net.
    names     : Those of the watched variables, in the order of `Traces.details`.
    scripts   : One for each message of a trace.

    `is_asked_for_digest` holds on a bus or a link, where the digest must wait in the plain.
    """

    core: str
    design: Design
    registers: Sequence[tuple[str, str]] | None
    names: Sequence[str]
    scripts: Sequence[Script]
    takes_shares: bool = False
    gives_shares: bool = False
    is_asked_for_digest: bool = False

    @classmethod
    def of(cls, spec: CoreSpec, sizes: Sequence[int], nets: bool = False) -> Self:
        """For traces that are one message of each of these sizes in bytes."""
        design, registers = _design_and_registers(spec)
        model = Model(build_probed(design, None if nets else registers))
        names = list(_watchable(model, is_users=bool(spec.user)))
        if not names:
            raise InputError(f"No register was found in {spec.name}. Try --nets.")
        scripts = [Script.of(design, spec, model, size) for size in sizes]
        masking = spec.user.manifest.masking if spec.user else Masking()
        shares = bool(masking.input_shares), bool(masking.output_shares)
        is_asked = spec.user is not None and not spec.user.interface.takes_shares
        watched = None if nets else registers
        return cls(spec.name, design, watched, names, scripts, *shares, is_asked)

    @property
    def is_users(self) -> bool:
        return "rst" in self.design.inputs

    @property
    def has_masks(self) -> bool:
        return "random" in self.design.inputs

    def library(self) -> Path:
        return build_probed(self.design, self.registers)

    def run(
        self,
        library: Path,
        messages: Sequence[Bytes],
        mask_seed: int | None,
        keeps_crossings: bool = False,
        detailed: Sequence[int] = (),
    ) -> Traces:
        """From power-up. `messages` has an array for each script, with a row for each trace.

        Without a `mask_seed`, all the core's random bits are zeros.
        """
        model, count = Model(library), len(messages[0])
        places = _watchable(model, self.is_users)
        random_words = 0 if mask_seed is None else self.design.inputs.get("random", 0) // 64
        probe = Probe(
            model,
            [places[name] for name in self.names],
            traces=count,
            messages_per_trace=len(self.scripts),
            keeps_crossings=keeps_crossings,
            random_words=random_words,
            seed=mask_seed or 0,
            detailed=detailed,
        )
        streams = self._streams(model, probe.evaluator)
        digests = self.digests(self._replies(model, streams, messages).reshape(count, -1))

        flat, cycles = probe.finish()
        samples = np.full((count, cycles.max()), LEFT_OUT, np.int32)
        samples[np.arange(cycles.max()) < cycles[:, None]] = flat
        counted = (samples != LEFT_OUT).any(axis=0)
        return Traces(np.maximum(samples, 0), cycles, counted, digests, probe.details)

    def digests(self, replies: Bytes) -> list[Bytes]:
        """For each message of a trace, out of a row with all that the trace's sink has taken."""
        starts = np.cumsum([0, *(script.reply_bytes for script in self.scripts)])
        return [replies[:, at + each.digest_places] for at, each in zip(starts, self.scripts)]

    def recorded(self, messages: Sequence[Bytes]) -> dict[str, NDArray[np.bool_]]:
        """Each port in a run without masks: a row for each cycle, and a column for each bit."""
        model, widths = Model(self.library()), self.design.inputs | self.design.outputs
        streams = self._streams(model)
        streams.record()
        self._replies(model, streams, messages)
        rows = np.frombuffer(streams.recording(), np.uint8).reshape(-1, row_bytes(widths))
        return {
            name: np.unpackbits(rows[:, places.start :], 1, widths[name], "little").view(bool)
            for name, places in byte_places(widths).items()
        }

    def _streams(self, model: Model, evaluator: Any = None) -> Streams:
        widths, lanes = self.design.inputs | self.design.outputs, [self.scripts[0].streams]
        return Streams(model, widths, lanes, DEFAULT_WATCHDOG_CYCLES, evaluator=evaluator)

    def _replies(self, model: Model, streams: Streams, messages: Sequence[Bytes]) -> Bytes:
        widths, count = self.design.inputs | self.design.outputs, len(messages[0])
        addresses = np.array([0, *map(model.address, widths)], np.uint64)
        steps = [np.concatenate(each) for each in zip(*(script.steps for script in self.scripts))]
        for each in steps:
            each[:, 2] = addresses[each[:, 2]]
        words = np.hstack([script.request(each) for script, each in zip(self.scripts, messages)])
        fed = 0
        while (status := streams.run()).reason in (StopReason.RUNNING, StopReason.HUNGRY):
            if status.reason is StopReason.HUNGRY:
                some = words[fed : fed + _TRACES_IN_A_FEED]
                fed += len(some)
                for side, each in zip(streams.sides, steps):
                    side.steps.frombytes(each.tobytes() * len(some))
                streams.sides[0].words += some.tobytes()
                streams.feed(0, is_last=fed == count)
            if status.cycles > count * MAX_TRACE_CYCLES:
                raise InputError(
                    f"A trace has at most {MAX_TRACE_CYCLES} cycles, and those of {self.core} "
                    "have more. Choose a shorter message with --bytes."
                )
        model.check_running()
        if status.reason is not StopReason.DONE:
            fault = "hangs" if status.reason is StopReason.HANGS else "breaks its protocol"
            raise BoardError(
                f"{self.core} {fault} on a message of the test. Look for the cause with "
                "`checker soak` and `checker monitor`."
            )
        return np.frombuffer(streams.received(0), np.uint8)


def _watchable(model: Model, is_users: bool) -> dict[str, int]:
    """The core's own variables, by their names within it, with their places in `variables`."""
    scope = "TOP.hash_leakage.user." if is_users else "TOP.hash_leakage."
    return {
        name: place
        for place, path in enumerate(variables(model))
        if (name := path.removeprefix(scope)) != path
        and (is_users or not _BENCH_NETS.fullmatch(name))
    }


def _design_and_registers(spec: CoreSpec) -> tuple[Design, list[tuple[str, str]]]:
    """A warm cache finds them without Migen and slang."""

    def make() -> tuple[Design, list[tuple[str, str]]]:
        from boards.hdl.flip_flops import find_registers
        from crypto_fpga.top.leakage import leakage_design

        design = leakage_design(spec)
        return design, list(find_registers(design))

    return cached_for_core("registers", spec, source_hash("boards.hdl"), make)
