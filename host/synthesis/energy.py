"""The energy for a message: random messages through the source, and then through its netlist."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from boards.cores import cores_of
from boards.power.activity import ActivityCounter, CountedRun
from boards.power.opensta import Waveform, opensta_energy
from boards.tools.synthesis.asic import Asic
from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S, Flag, Limits, Status
from boards.tools.synthesis.layout import library_files, openroad
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.targets import find_target
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message, output_bits
from host.results import store
from host.results.context import OnProgress, silent
from host.synthesis.energy_result import CallBits, Energy, EnergyRequest, NamedClock
from host.synthesis.recordings import LinkRecorder, PortRecorder, random_message
from host.synthesis.request import Request
from host.synthesis.sweep import prepare
from protocol.errors import InputError, ToolError
from protocol.link import Link

# Fewer long messages are needed for a mean that is as steady.
MAX_MESSAGES, AVERAGED_BITS = 16, 1 << 16
DIGITS = 6
_FROM_SYNTHESIS = (
    *("core", "target", "method", "scope", "link", "library", "design_hash", "revision", "pads"),
    *("area_ge", "fmax_mhz", "tools"),
)


def measure_energy(
    cores: Sequence[str | Path | CoreSpec],
    request: EnergyRequest,
    *,
    cpu_limit_s: float = DEFAULT_CPU_LIMIT_S,
    run: store.Run | None = None,
    on_progress: OnProgress = silent,
    cancel: Flag | None = None,
) -> list[Energy]:
    """A result for each core and length. The limits and `run` are as for `synthesise`.

    A wrong digest, from the source or from the netlist, is an error.
    """
    if not 0 < cpu_limit_s < float("inf"):
        raise InputError("The time limit must be above zero.")
    specs = cores_of(cores)
    if specs and not any(request.of(spec).output_bits for spec in specs):
        # Raises if a length of output was asked for that no core can give.
        output_bits(specs[0].algorithm, Message.of(b"").with_output(request.output_bits))
    if request.cross_check or find_target(request.netlist.target).method == "layout":
        openroad()
    results: list[Energy] = []
    total = len(specs) * len(request.lengths)
    for spec in specs:
        on_progress(len(results) / total, f"Synthesising {spec.name}")
        asked = request.of(spec)
        meter = Meter(spec, asked, Limits(cpu_limit_s, cancel))
        for bits in request.lengths:
            results.append(meter.measure(bits))
            if run is not None:
                run.add("energy", asked.to_json(spec.reference), [results[-1].to_json()])
            on_progress(len(results) / total, f"Measuring {spec.name}")
    return results


def call_energies(
    spec: CoreSpec, shapes: Sequence[CallBits], netlist: Request, limits: Limits | None = None
) -> dict[CallBits, float]:
    """The nanojoules of one call of each shape, at the netlist's Fmax.

    Of the shapes that differ only within their last block of output, the shortest and the longest
    are simulated. The others permute as often, so they are interpolated by the bits that they read.
    """
    ends = _simulated_ends(shapes, spec.algorithm.output_block_bits)
    simulated = [end for pair in ends.values() for end in pair]
    meter = Meter(spec, EnergyRequest([shapes[0][0]], netlist=netlist).of(spec), limits or Limits())
    # A hash of fixed length gives its whole digest, however little of it a call reads.
    extends = bool(spec.algorithm.output_block_bits)
    energies = {
        (bits, output): meter.measure(bits, output if extends else None).energy_nj
        for bits, output in dict.fromkeys(simulated)
    }
    for shape, (short, long) in ends.items():
        if shape not in energies:
            assert shape[1] and short[1] and long[1]
            share = (shape[1] - short[1]) / (long[1] - short[1])
            energies[shape] = _rounded(energies[short] + share * (energies[long] - energies[short]))
    return energies


def _simulated_ends(
    shapes: Sequence[CallBits], output_block_bits: int | None
) -> dict[CallBits, tuple[CallBits, CallBits]]:
    """For each shape, the shortest and the longest with its input and its blocks of output."""
    ends = {shape: (shape, shape) for shape in shapes}
    alike: dict[tuple[int, int], list[CallBits]] = defaultdict(list)
    for bits, output in shapes:
        # Within a first block, one word of output is too large a part of the whole.
        if output and output_block_bits and output > output_block_bits:
            alike[bits, math.ceil(output / output_block_bits)].append((bits, output))
    for group in alike.values():
        ends |= dict.fromkeys(group, (min(group), max(group)))
    return ends


class Meter:
    """One core's netlist, which has passed the vectors, ready to be given messages."""

    def __init__(self, spec: CoreSpec, request: EnergyRequest, limits: Limits):
        self.spec, self.request, self.limits = spec, request, limits
        target = find_target(request.netlist.target)
        assert isinstance(target, Asic)
        job, known = prepare(spec, request.netlist, request.netlist.read_liberty())
        self.source = (
            LinkRecorder(spec, Link(known.link)) if known.link else PortRecorder(spec, job.design)
        )
        for bits in request.lengths:
            self.source.check(random_message(bits, 0).with_output(request.output_bits))
        outcome = target.run(job, limits)
        if outcome.status not in (Status.OK, Status.NOT_TIMED):
            raise ToolError(f"{spec.name}: {outcome.status}. {outcome.reason}")
        self.built, self.job = replace(known, **vars(outcome)), job
        self.clock = self._clock()

        self.liberty = target.liberty_of(job)
        self.netlist, self.wires = target.final_netlist(job, limits)
        self.library_path = next(iter(request.netlist.liberty), target.library)
        with reading(self.library_path):
            self.counter = ActivityCounter(
                self.netlist, self.liberty, limits, job.adapter, self.wires
            )

    def runs(self, bits: int, output_bits: int | None = None) -> list[CountedRun]:
        """Random messages of one shape, as the source has hashed them."""
        count = min(max(AVERAGED_BITS // max(bits + (output_bits or 0), 1), 1), MAX_MESSAGES)
        messages = [random_message(bits, n).with_output(output_bits) for n in range(count)]
        self.source.check(messages[0])
        return [
            CountedRun(*self.source.in_use(message, number, self.limits))
            for number, message in enumerate(messages)
        ]

    def measure(self, bits: int, output_bits: int | None = None) -> Energy:
        """`output_bits` is for an output that extends; by default it is the request's."""
        output_bits = output_bits or self.request.output_bits
        runs = self.runs(bits, output_bits)
        activity = self.counter.count(runs)
        ratio = self._against_opensta(runs[0]) if self.request.cross_check else None
        with reading(self.library_path):
            clean = self.counter.cells.cost(activity.changes, activity.high)
            timed = self.counter.cells.cost(activity.changes + activity.glitches, activity.high)
        cost = timed if self.request.glitches else clean
        glitch_nj = _rounded(max(timed.dynamic - clean.dynamic, 0) * 1e9)
        return Energy(
            **{n: getattr(self.built, n) for n in _FROM_SYNTHESIS},
            message_bits=bits,
            output_bits=output_bits or self.spec.algorithm.digest_bits,
            messages=len(runs),
            cycles=int(activity.cycles) if activity.cycles % 1 == 0 else activity.cycles,
            clock=self.clock,
            clock_nj=_rounded(cost.clock * 1e9),
            registers_nj=_rounded(cost.registers * 1e9),
            logic_nj=_rounded(cost.logic * 1e9),
            glitch_nj=glitch_nj if self.request.glitches else None,
            leakage_mw=_rounded(cost.static_w * 1e3),
            against_opensta=ratio,
        )

    def _clock(self) -> NamedClock:
        built, mhz = self.built, self.request.clock_mhz
        if built.fmax_mhz is None and (mhz is None or built.utilisation):
            advice = "" if built.utilisation else " Give a --clock that it is known to reach."
            raise ToolError(f"{built.core}: {built.reason}{advice}")
        if mhz is None:
            assert built.fmax_mhz
            name = f"{built.technology} {built.method} Fmax"
            return {"mhz": built.fmax_mhz, "name": name}
        if built.fmax_mhz is not None and mhz > built.fmax_mhz:
            raise InputError(
                f"{built.core} reaches {built.fmax_mhz:g} MHz ({built.method}), and so cannot run "
                f"at {mhz:g} MHz. Choose a slower --clock."
            )
        return {"mhz": mhz, "name": "given" if built.fmax_mhz else "given, not timed"}

    def _against_opensta(self, run: CountedRun) -> float:
        """Both price a waveform without glitches. OpenSTA leaves out the input ports' load."""
        waveform = Waveform(self.netlist.module)
        activity = self.counter.count([run], waveform.add)
        ours = self.counter.cells.cost(activity.changes, activity.high)
        files = library_files(self.liberty, self.job.lefs, self.library_path)
        files["netlist.v"] = (self.netlist.folder / "netlist.v").read_text(encoding="utf-8")
        if self.wires:
            files["wires.spef"] = self.wires.read_text(encoding="utf-8")
        theirs = opensta_energy(self.netlist, files, waveform, self.limits)
        return round((ours.dynamic - ours.ports) / theirs, 4)


def _rounded(value: float) -> float:
    """The last digits of a long sum differ between machines."""
    return float(f"{value:.{DIGITS}g}")
