"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithms.cubehash.cubehash import OUTER_ROUNDS, ROUNDS, CubeHash, LateCubeHash
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative


def architectures(algorithm: CubeHash) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return ()
    # A block that finds this core idle first fills its buffer, a beat a cycle.
    best = Architecture(
        "best",
        "a round a cycle, with its XORs in the adders' LUTs",
        deferred(f"{__package__}.full_round:FullRoundCore", algorithm),
        CycleFormula(ROUNDS + 4, final=OUTER_ROUNDS + 1, overlap=4),
        overlaps_messages=True,
    )
    return (
        best,
        replace(best, name="fastest", summary="as best"),
        best.as_best_link(),
        iterative(
            "best-asic",
            "a round a cycle, with the block added behind the adders",
            LateCubeHash(algorithm.digest_bits),
        ),
        iterative("tillich", "two rounds a cycle (Tillich et al.)", algorithm, unroll=2),
    )
