"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence

from crypto_fpga.algorithms.cubehash.cubehash import OUTER_ROUNDS, ROUNDS, CubeHash, LateCubeHash
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative


def architectures(algorithm: CubeHash) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return ()
    # A block that finds these cores idle first fills their buffer, a beat a cycle.
    best = Architecture(
        "best",
        "half a round a cycle, with the buffer in the round's own LUTs",
        deferred(f"{__package__}.folded:FoldedCore", algorithm),
        CycleFormula(2 * ROUNDS + 8, final=2 * OUTER_ROUNDS + 6, overlap=8),
    )
    fastest = Architecture(
        "fastest",
        "a round a cycle, with its control a cycle ahead",
        deferred(f"{__package__}.full_round:FullRoundCore", algorithm),
        CycleFormula(ROUNDS + 4, final=OUTER_ROUNDS + 1, overlap=4),
        overlaps_messages=True,
    )
    return (
        best,
        fastest,
        fastest.as_best_link(),
        iterative(
            "best-asic",
            "a round a cycle, with the block added behind the adders",
            LateCubeHash(algorithm.digest_bits),
        ),
        iterative("tillich", "two rounds a cycle (Tillich et al.)", algorithm, unroll=2),
    )
