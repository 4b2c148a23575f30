"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithms.ascon.ascon import ROUNDS, Ascon
from crypto_fpga.architecture import Architecture, CycleFormula, deferred


def architectures(algorithm: Ascon) -> Sequence[Architecture]:
    # The state follows the control by a cycle, which a block pays if it finds the core idle.
    cycles = CycleFormula(ROUNDS + 1, final=1, overlap=1)
    if algorithm.output_block_bits:
        cycles = replace(cycles, per_output_block=ROUNDS + 1)
    else:
        cycles = replace(cycles, final=1 + 3 * ROUNDS)
    best = Architecture(
        "best",
        "a round a cycle, in two levels of LUTs",
        deferred(f"{__package__}.two_level:TwoLevelCore", algorithm),
        cycles,
    )
    return best, replace(best, name="fastest"), best.as_best_link()
