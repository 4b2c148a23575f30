"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence

from crypto_fpga.algorithms.hamsi.hamsi import Hamsi
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative


def architectures(algorithm: Hamsi) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return ()
    turn = 2 * algorithm.rounds
    return [
        Architecture(
            "best-link",
            "a round in two cycles, working while the link's words arrive",
            deferred(f"{__package__}.two_stage:TwoStageCore", algorithm),
            CycleFormula(turn + 1, final=turn + 2, overlap=1),
            overlaps_link=True,
        ),
        iterative(
            "tillich", "three rounds a cycle (Tillich et al.)", algorithm, unroll=algorithm.rounds
        ),
    ]
