"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Sequence

from crypto_fpga.algorithms.echo.echo import Echo
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative


def architectures(algorithm: Echo) -> Sequence[Architecture]:
    if algorithm.digest_bits != 256:
        return []
    # Twelve cells load, a round takes 32 cycles, and the last cells drain.
    best_link = Architecture(
        "best-link",
        "a cell a cycle through both AES rounds, with the matrix in LUT RAM",
        deferred(f"{__package__}.cell_core:CellCore", algorithm),
        CycleFormula(12 + 32 * algorithm.rounds + 5, final=-1),
        overlaps_link=True,
    )
    summary = "four AES rounds side by side, the same as basic"
    return [best_link, iterative("tillich", summary, algorithm)]
