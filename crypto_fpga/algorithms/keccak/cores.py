"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Mapping

from crypto_fpga.algorithm import Algorithm
from crypto_fpga.algorithms.keccak.derived import CShake
from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.modes import all_modes
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES, ROUNDS
from crypto_fpga.algorithms.keccak.variations import LateAbsorbingKeccak
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative

PACKAGE = "crypto_fpga.algorithms.keccak"


def architectures(algorithm: Keccak) -> list[Architecture]:
    fastest = prompt(algorithm)
    found = [ring(algorithm), fastest, fastest.as_best_link()]
    if algorithm.name == "keccak256-r2":
        found += [iterative("tillich", "one round a cycle, absorbing in the first", algorithm)]
    if algorithm.name in ("keccak256", "sha3-256"):
        late = LateAbsorbingKeccak(algorithm.digest_bits)
        found += [
            iterative("best-asic", "one round a cycle, absorbing after the round", late),
            sliced("fold-v8", "eight slices a cycle, state in LUT RAM", algorithm, 8),
            sliced("low-area", "four slices a cycle, state in LUT RAM, no block RAM", algorithm, 4),
        ]
    if algorithm.name == "sha3-256" or isinstance(algorithm, CShake):
        found += [masked(algorithm)]
    return found + all_modes(algorithm)


def ring(algorithm: Keccak) -> Architecture:
    # The buffer is filled a lane a cycle, and the datapath is two cycles behind the sequencer.
    loading = algorithm.block_bits // LANE_BITS + 2
    squeeze = algorithm.rounds + 3 if algorithm.output_block_bits else 0
    cycles = CycleFormula(
        algorithm.rounds + loading,
        final=1 if squeeze else 2,
        overlap=loading,
        per_output_block=squeeze,
    )
    build = deferred(f"{PACKAGE}.ring:KeccakRing", algorithm)
    summary = "one round a cycle in three LUT levels, absorbing in χ"
    return Architecture("best", summary, build, cycles, overlaps_messages=True)


def prompt(algorithm: Keccak) -> Architecture:
    loading = algorithm.block_bits // LANE_BITS
    squeeze = algorithm.rounds if algorithm.output_block_bits else 0
    cycles = CycleFormula(
        algorithm.rounds + loading, final=0 if squeeze else 1, overlap=1, per_output_block=squeeze
    )
    build = deferred(f"{PACKAGE}.prompt:PromptKeccak", algorithm)
    summary = "one round a cycle, no second buffer, no cycles for padding"
    return Architecture("fastest", summary, build, cycles, overlaps_messages=True)


def sliced(name: str, summary: str, algorithm: Algorithm, slices: int) -> Architecture:
    loading, one_pass = algorithm.block_bits // slices, LANE_BITS // slices + 1
    cycles = CycleFormula(loading + ROUNDS * one_pass, final=1 + one_pass, overlap=loading)
    build = deferred(f"{PACKAGE}.slices:KeccakSlices", algorithm, slices)
    return Architecture(name, summary, build, cycles)


def masked(algorithm: Algorithm) -> Architecture:
    # Every lane of the state is loaded, since each gets a mask. A round takes two cycles.
    steps = LANES + 2 * ROUNDS
    squeeze = steps + 1 if algorithm.output_block_bits else 0
    cycles = CycleFormula(steps, final=2, per_output_block=squeeze)
    build = deferred(f"{PACKAGE}.masked:MaskedKeccak", algorithm)
    summary = "two shares, against first-order side channels; its area includes a generator"
    return Architecture("masked", summary, build, cycles, is_masked=True)


def refusals(algorithm: Algorithm) -> Mapping[str, str]:
    return {
        "fold-h2": "the five steps of a Keccak round all differ, so it has no two like halves "
        "to run in turn. fold-v8 and low-area work on a few slices at a time instead",
        "bram": "Keccak has no tables to put in block RAM but 168 bits of round constants",
        "dsp": "Keccak has no additions or multiplications for a DSP block to do",
    }
