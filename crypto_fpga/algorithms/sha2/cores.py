"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from crypto_fpga.algorithms.sha2.sha2 import Sha2
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative

# The hand-written cores run the variables a to d this many steps behind e to h.
LAG = 2
# They feed forward one word of each half of the state in a step.
FEED_FORWARD_STEPS = 4


def architectures(algorithm: Sha2) -> Sequence[Architecture]:
    # It follows its control by a cycle, which a block pays if it finds the core idle.
    best = Architecture(
        "best",
        "a round a cycle, with the schedule and the hash value in LUT RAM",
        deferred(f"{__package__}.lut_ram:LutRamCore", algorithm),
        CycleFormula(algorithm.rounds + FEED_FORWARD_STEPS + 1, FEED_FORWARD_STEPS + LAG, 1),
        overlaps_messages=True,
    )
    tuned = (best, replace(best, name="fastest", summary="as best"), best.as_best_link())
    if algorithm.name != "sha256":
        return tuned
    core = f"{__package__}.retimed:RetimedCore"
    retimed = Architecture(
        "retimed",
        "two adders deep, with a word-wide input (Kobayashi et al.)",
        deferred(core, algorithm),
        CycleFormula(algorithm.rounds + FEED_FORWARD_STEPS, FEED_FORWARD_STEPS + LAG),
    )
    bram = replace(
        retimed,
        name="bram",
        summary="retimed, with the constants in block RAM",
        uses_block_ram=True,
    )
    dsp = replace(
        bram,
        name="dsp",
        summary="as bram, with the schedule, look-ahead and feed-forward in DSP blocks",
        build=deferred(core, algorithm, dsp=True),
        uses_dsp=True,
    )
    tillich = iterative("tillich", "a plain round a cycle (Tillich et al.)", algorithm)
    return (*tuned, replace(retimed, name="best-asic"), retimed, bram, dsp, tillich)


def refusals(algorithm: Sha2) -> Mapping[str, str]:
    return {
        "fold-h2": "a round does not repeat a smaller unit, so there is none to use twice.",
        "fold-v2": "a round makes only two new words, by different functions, and the carries "
        "and rotations tie all the bits of each together.",
    }
