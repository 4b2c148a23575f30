"""The architectures that any described algorithm has, by name. Nothing here imports Migen."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import gcd

from crypto_fpga.algorithm import Algorithm
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from protocol.errors import InputError

# What `checker list` shows. Other numbers are accepted too.
LISTED = ("basic", "x2", "x4", "x8", "x1-PPL2", "x2-PPL2", "x2-PPL4", "mu2", "low-power")

MAX_STREAMS = 16
MAX_BEAT_BITS = 64
# So slow that the mapper spends no cell on speed.
LOW_POWER_MHZ = 10


def iterative(
    name: str,
    summary: str,
    algorithm: Algorithm,
    unroll: int | None = None,
    variants: Sequence[Algorithm] = (),
) -> Architecture:
    """The core that does `unroll` repetitions of a step of `algorithm` in each cycle."""
    unroll = unroll or algorithm.unroll
    build = deferred(
        "crypto_fpga.generated.iterative:IterativeCore", variants or [algorithm], unroll
    )
    return Architecture(name, summary, build, _formula(algorithm, unroll), variants=variants)


def pipelined(
    name: str, summary: str, algorithm: Algorithm, stages: int, unroll: int | None = None
) -> Architecture:
    """The iterative core with its loop cut into `stages`, for as many messages."""
    unroll = unroll or algorithm.unroll
    build = deferred("crypto_fpga.generated.pipelined:PipelinedCore", algorithm, unroll, stages)
    return Architecture(name, summary, build, _formula(algorithm, unroll, stages), streams=stages)


def staged(algorithm: Algorithm, stages: int) -> Architecture:
    """A `best-link` for an output that does not extend: `basic`, at a faster clock."""
    build = deferred("crypto_fpga.generated.staged:StagedCore", algorithm, stages)
    summary = f"each cycle of basic cut into {stages}, working while the link's words arrive"
    cycles = _formula(algorithm, algorithm.unroll, stages)
    return Architecture("best-link", summary, build, cycles, overlaps_link=True)


def low_power(name: str, algorithm: Algorithm) -> Architecture:
    """The iterative core with gated clocks. A block of several beats is collected first."""
    beat_bits = gcd(MAX_BEAT_BITS, algorithm.block_bits)
    loading = 0 if beat_bits == algorithm.block_bits else algorithm.block_bits // beat_bits
    plain = _formula(algorithm, algorithm.unroll)
    cycles = replace(plain, per_block=plain.per_block + loading, overlap=loading)
    build = deferred("crypto_fpga.generated.low_power:LowPowerCore", algorithm, beat_bits)
    summary = "as basic, with gated clocks, for standard cells"
    return Architecture(name, summary, build, cycles, asic_clock_mhz=LOW_POWER_MHZ)


def _formula(algorithm: Algorithm, unroll: int, stages: int = 1) -> CycleFormula:
    per_block, final, squeeze = (
        stages * sum(phase.cycles(unroll) for phase in phases)
        for phases in (
            algorithm.block_phases(),
            algorithm.final_phases(),
            algorithm.squeeze_phases(),
        )
    )
    return CycleFormula(per_block, final, per_output_block=squeeze)


def generic_architecture(
    algorithm: Algorithm, name: str, own: Sequence[Architecture]
) -> Architecture | None:
    """The architecture called `name`, in lower case, or `None` if that is no generic name.

    `own` are the family's cores, among which may be a `basic` one.
    """
    if name == "basic":
        return iterative(name, "iterative, high speed", algorithm)
    if name == "low-power":
        return low_power(name, algorithm)
    if match := re.fullmatch(r"mu([1-9]\d{0,3})", name):
        units = _checked_streams(int(match[1]))
        unit = next((each for each in own if each.name == "basic"), iterative("", "", algorithm))
        build = deferred("crypto_fpga.generated.multi_unit:MultiUnitCore", unit.build, units)
        return replace(unit, name=name, summary=f"{units} basic cores", build=build, streams=units)
    if match := re.fullmatch(r"x([1-9]\d{0,3})(?:-ppl([1-9]\d{0,3}))?", name):
        unroll = _checked_unroll(algorithm, int(match[1]))
        steps = "1 step" if unroll == 1 else f"{unroll} steps"
        if match[2] is None:
            return iterative(name, f"{steps} a cycle", algorithm, unroll)
        stages = _checked_streams(int(match[2]))
        summary = f"{steps} cut into {stages} pipeline stages"
        return pipelined(f"x{unroll}-PPL{stages}", summary, algorithm, stages, unroll)
    return None


def _checked_unroll(algorithm: Algorithm, unroll: int) -> int:
    repetitions = max(phase.times for phase in algorithm.block_phases())
    if unroll > repetitions:
        raise InputError(
            f"{algorithm.name} cannot be unrolled {unroll} times: "
            f"the most that a block repeats any step is {repetitions}."
        )
    return unroll


def _checked_streams(count: int) -> int:
    if not 2 <= count <= MAX_STREAMS:
        raise InputError(f"A core holds from 2 to {MAX_STREAMS} stages or units, not {count}.")
    return count
