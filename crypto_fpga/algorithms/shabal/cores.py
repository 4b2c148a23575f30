"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence

from crypto_fpga.algorithms.shabal.shabal import FINAL_ROUNDS, STEPS, WORDS, Shabal
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative


def architectures(algorithm: Shabal) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return ()
    # The datapath follows its control by a cycle, which a block pays if it finds the core idle.
    # After the last turn, `WORDS` steps and a swap remain.
    link = Architecture(
        "best-link",
        "a step a cycle in two adders, working while the link's words arrive",
        deferred(f"{__package__}.serial:SerialCore", algorithm),
        CycleFormula(STEPS + 2, final=FINAL_ROUNDS * (STEPS + 1) + WORDS + 1, overlap=1),
        overlaps_link=True,
    )
    summary = "one step of the permutation a cycle (Tillich et al.)"
    return link, iterative("tillich", summary, algorithm)
