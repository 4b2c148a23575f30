"""Skein's own architectures. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithms.skein.skein import Skein
from crypto_fpga.architecture import Architecture, CycleFormula, deferred, iterative

# A block of the serial core is 19 groups of 16 cycles. A lone one also takes nine cycles to load,
# and a further group for its feed-forward. The output block follows the last without a gap.
SERIAL_CYCLES = CycleFormula(per_block=9 + 20 * 16, final=19 * 16 + 1, overlap=9 + 16)


class RoundTwoSkein(Skein):
    """The two sizes that Tillich et al. built."""

    def __init__(self, bits: int):
        super().__init__(bits, bits, "1.2")

    def architectures(self) -> Sequence[Architecture]:
        return [iterative("tillich", "Tillich et al.: eight rounds a cycle", self, unroll=2)]


class FinalistSkein(Skein):
    """Skein-512-256, the finalist at 256 bits."""

    def __init__(self, rounds_per_step: int = 4):
        super().__init__(512, 256, "1.3")
        self.rounds_per_step = rounds_per_step

    def architectures(self) -> Sequence[Architecture]:
        path = "crypto_fpga.algorithms.skein.serial:SerialCore"
        summary = "one pipelined MIX: a quarter round a cycle"
        serial = Architecture("fold-v4", summary, deferred(path, self), SERIAL_CYCLES)
        return [
            replace(serial, name="best"),
            replace(serial, name="best-multi", summary="as best, which one message keeps full"),
            iterative("best-asic", "as basic: four rounds and a subkey a cycle", self),
            iterative("fold-h2", "two rounds a cycle", FinalistSkein(2)),
            iterative("fold-h4", "one round a cycle", FinalistSkein(1)),
            serial,
            replace(
                serial,
                name="dsp",
                summary="as best, with the four adders in DSP blocks",
                build=deferred(path, self, dsp=True),
                uses_dsp=True,
            ),
            replace(serial, name="low-area", summary="as best, which needs no block RAM"),
        ]
