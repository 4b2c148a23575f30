"""BLAKE's own architectures. Nothing here imports Migen."""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithm import Context, Phase, State
from crypto_fpga.algorithms.blake.blake import Blake, BlakeBase, g, half_g, join_columns
from crypto_fpga.algorithms.blake.serial import timing
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative
from crypto_fpga.word import mux

BEAT_BITS = 64


def architectures(algorithm: BlakeBase) -> Sequence[Architecture]:
    if algorithm.name == "blake32":
        summary = "Tillich et al.: four G functions, half a round a cycle"
        return [*_tuned(algorithm), iterative("tillich", summary, algorithm)]
    if not isinstance(algorithm, Blake) or algorithm.name != "blake256":
        return _tuned(algorithm)
    serial = _serial(algorithm, "best-asic", "one G in four stages, on the columns in turn")
    return [
        *_tuned(algorithm),
        serial,
        iterative("fold-h2", "four halves of G: a quarter round a cycle", FoldedAcross()),
        iterative("fold-v2", "two G functions: a quarter round a cycle", FoldedDown(2)),
        iterative("fold-v4", "one G function: an eighth of a round a cycle", FoldedDown(4)),
        _serial(
            algorithm,
            "bram",
            "as best-asic, with the message and σ in block RAM",
            clocked_tables=True,
            sigma_in_ram=True,
        ),
        _serial(algorithm, "dsp", "as best-asic, with the six adders in DSP blocks", dsp=True),
        _serial(algorithm, "low-area", "as best-asic, with σ in one block RAM", sigma_in_ram=True),
    ]


def _tuned(algorithm: BlakeBase) -> list[Architecture]:
    # The datapath's handover follows the last beat.
    steps, loading = 4 * algorithm.rounds + 1, algorithm.block_bits // BEAT_BITS
    best = Architecture(
        "best",
        "four G functions in two stages, with the message in LUT RAM",
        deferred(f"{__package__}.wide:BlakeWideCore", algorithm),
        CycleFormula(steps + loading, final=1, overlap=loading),
        overlaps_messages=True,
    )
    for_link = best.as_best_link()
    if algorithm.name == "blake2b512":
        for_link = replace(
            for_link,
            summary="as best, with the next block in the link's queue",
            build=deferred(f"{__package__}.one_table:Blake2bOneTableCore", algorithm),
            cycles=CycleFormula(steps + loading, final=1, overlap=1),
        )
    if algorithm.name == "blake256":
        best = Architecture(
            "best",
            "four G functions in two stages, which two messages share",
            deferred(f"{__package__}.interleaved:BlakeInterleavedCore", algorithm),
            # A turn has a step more, and a block that finds the core idle waits for its count.
            CycleFormula(steps + 1 + loading + 1, overlap=loading + 1),
            overlaps_messages=True,
        )
        for_link = replace(
            for_link,
            summary="four G functions in two stages, working while the link's words arrive",
        )
    return [best, replace(best, name="fastest", summary="as best"), for_link]


def _serial(algorithm: Blake, name: str, summary: str, **options: bool) -> Architecture:
    return Architecture(
        name,
        summary,
        deferred(f"{__package__}.serial.core:BlakeSerialCore", algorithm, **options),
        timing.cycles(options.get("clocked_tables", False)),
        uses_block_ram=options.get("sigma_in_ram", False),
        uses_dsp=options.get("dsp", False),
    )


class Blake256(Blake):
    def __init__(self) -> None:
        super().__init__("blake256", "", word_bits=32, rounds=14)


class FoldedAcross(Blake256):
    """Horizontal folding. One cycle loads, and 56 do half of G on each column or diagonal."""

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.load), Phase(self.step, 4 * self.rounds, after=self.finalise)]

    def step(self, state: State, at: Context) -> State:
        second, schedule = at.index[0], self.schedule()
        columns = []
        for i in range(4):
            entries = [entry for n, entry in enumerate(schedule) if n // 2 % 4 == i]
            addend = self.addend(state["m"], at.index, entries)
            columns.append(half_g(state["v"][i::4], addend, second))
        v = join_columns(columns)
        return {"v": [mux(second, *pair) for pair in zip(self.realign(v, at.index[1]), v)]}


class FoldedDown(Blake256):
    """Vertical folding. One cycle loads, and `folds` cycles do each half round.

    The columns move left through the G functions, and their results enter on the right.
    """

    def __init__(self, folds: int):
        super().__init__()
        self.folds = folds

    def block_phases(self) -> Sequence[Phase]:
        steps = 2 * self.rounds * self.folds
        return [Phase(self.load), Phase(self.step, steps, after=self.finalise)]

    def step(self, state: State, at: Context) -> State:
        units, bits = 4 // self.folds, self.folds.bit_length() - 1
        addends = self.addends(state["m"], at.index, 2 * units)
        columns = [state["v"][i::4] for i in range(4)]
        results = [g(columns[i], addends[2 * i : 2 * i + 2]) for i in range(units)]
        v = join_columns([*columns[units:], *results])
        completes = at.index[:bits].equals(self.folds - 1)
        return {"v": [mux(completes, *pair) for pair in zip(self.realign(v, at.index[bits]), v)]}
