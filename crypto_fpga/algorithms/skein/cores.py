"""Skein's own architectures. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithms.skein.skein import Skein
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative, staged

# A block of the serial core is 19 groups of 16 cycles. A lone one also takes nine cycles to load,
# and the tail for its feed-forward. The output block follows the last without a gap.
SERIAL_CYCLES = CycleFormula(per_block=9 + 20 * 16, final=19 * 16 + 1, overlap=9 + 16)


def architectures(algorithm: Skein) -> Sequence[Architecture]:
    if algorithm.name in ("skein256-256-r2", "skein512-512-r2"):
        tillich = iterative("tillich", "Tillich et al.: eight rounds a cycle", algorithm, unroll=2)
        # A stage for each of a step's five adders in a row.
        return [staged(algorithm, 5), tillich] if algorithm.words == 4 else [tillich]
    if algorithm.name != "skein512-256":
        return ()
    path = "crypto_fpga.algorithms.skein.serial:SkeinSerialCore"
    summary = "one pipelined MIX: a quarter round a cycle"
    serial = Architecture("fold-v4", summary, deferred(path, algorithm), SERIAL_CYCLES)
    return [
        iterative("best", "as basic: four rounds and a subkey a cycle", algorithm),
        iterative("best-asic", "as basic: four rounds and a subkey a cycle", algorithm),
        iterative("fold-h2", "two rounds a cycle", FoldedSkein(2)),
        iterative("fold-h4", "one round a cycle", FoldedSkein(1)),
        serial,
        replace(
            serial,
            name="dsp",
            summary="as fold-v4, with the four adders in DSP blocks",
            build=deferred(path, algorithm, dsp=True),
            uses_dsp=True,
        ),
        replace(serial, name="low-area", summary="as fold-v4, which needs no block RAM"),
    ]


class FoldedSkein(Skein):
    """Skein-512-256, with fewer than four rounds in a step."""

    def __init__(self, rounds_per_step: int):
        super().__init__(512, 256, "1.3")
        self.rounds_per_step = rounds_per_step
