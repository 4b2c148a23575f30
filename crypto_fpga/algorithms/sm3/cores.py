"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithms.sm3.sm3 import ROUNDS, Sm3
from crypto_fpga.architecture import Architecture, CycleFormula, deferred

# The feed-forward takes one word of each half of the state in a step.
FEED_FORWARD_STEPS = 4


def architectures(algorithm: Sm3) -> Sequence[Architecture]:
    # The datapath follows its control by a cycle, which a block pays if it finds the core idle.
    best = Architecture(
        "best",
        "a round a cycle, three adders deep, with a word-wide input",
        deferred(f"{__package__}.word_core:WordCore"),
        CycleFormula(ROUNDS + FEED_FORWARD_STEPS + 1, FEED_FORWARD_STEPS + 1, overlap=1),
    )
    return best, replace(best, name="fastest", summary="as best"), best.as_best_link()
