"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithms.luffa.luffa import STEPS, Luffa
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative

TURN = STEPS + 1


def architectures(algorithm: Luffa) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return ()
    # A block that finds the core idle first fills its buffer, a beat a cycle.
    best = Architecture(
        "best",
        "a step of all three chains a cycle, in three levels of LUTs",
        deferred(f"{__package__}.wide:LuffaWideCore", algorithm),
        CycleFormula(TURN + 4, final=TURN + 1, overlap=4),
        overlaps_messages=True,
    )
    fastest = replace(best, name="fastest", summary="as best")
    plain = iterative("tillich", "a cycle for the injection and for each step", algorithm)
    return best, fastest, best.as_best_link(), replace(plain, name="best-asic"), plain
