"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence

from crypto_fpga.algorithms.shabal.shabal import Shabal
from crypto_fpga.architecture import Architecture
from crypto_fpga.generated.generic import iterative


def architectures(algorithm: Shabal) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return ()
    summary = "one step of the permutation a cycle (Tillich et al.)"
    tillich = iterative("tillich", summary, algorithm)
    # Shorter cycles gain the link less than they cost the 196 steps after the last word.
    return [iterative("basic", summary, algorithm).as_best_link(), tillich]
