"""The family's own cores. Nothing here imports Migen."""

from collections.abc import Mapping
from dataclasses import replace

from crypto_fpga.algorithms.jh.jh import DIGEST_SIZES, Jh
from crypto_fpga.algorithms.jh.variations import BlockRamJh, FoldedJh, LateAbsorbingJh, OnTheFlyJh
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative

PACKAGE = "crypto_fpga.algorithms.jh"


def architectures(algorithm: Jh) -> list[Architecture]:
    bits = algorithm.digest_bits
    on_the_fly = iterative(
        "on-the-fly",
        "one round a cycle, each constant computed from the one before",
        OnTheFlyJh(bits, algorithm.round_two),
    )
    if algorithm.round_two:
        return [replace(on_the_fly, name="tillich")] if bits == 256 else []

    sizes = [Jh(size) for size in DIGEST_SIZES]
    found = [
        iterative(
            "any-size",
            "one round a cycle; 224, 256, 384 or 512 bits, chosen at run time",
            algorithm,
            variants=sizes,
        ),
        Architecture(
            "athanasiou",
            "three messages in three stages of 14 rounds; digest size chosen at run time",
            deferred(f"{PACKAGE}.three_stage:ThreeStageJh", sizes),
            CycleFormula(algorithm.rounds + 1, final=1, overlap=1),
            streams=3,
            variants=sizes,
        ),
    ]
    if bits != 256:
        return found
    best = Architecture(
        "best",
        "one round a cycle in two LUT levels, absorbing in L",
        deferred(f"{PACKAGE}.ring:JhRing", algorithm),
        # The datapath's handover is two cycles after the last of eight beats.
        CycleFormula(9 + algorithm.rounds, final=2, overlap=9),
        overlaps_messages=True,
    )
    in_block_ram = iterative("bram", "one round a cycle, constants in block RAM", BlockRamJh(bits))
    return [
        *found,
        iterative("stored", "one round a cycle, constants in a table: the basic core", algorithm),
        on_the_fly,
        replace(in_block_ram, uses_block_ram=True),
        iterative("fold-v2", "half the S-boxes, two cycles a round", FoldedJh(bits)),
        iterative(
            "best-asic", "one round a cycle, absorbing after the round", LateAbsorbingJh(bits)
        ),
        best,
        replace(best, name="fastest", summary="as best"),
        best.as_best_link(),
        Architecture(
            "low-area",
            "16 S-boxes, state in LUT RAM, constants in one block RAM",
            deferred(f"{PACKAGE}.strips:JhStrips", algorithm),
            # A block loads in 64 cycles, and a round takes 16.
            CycleFormula(64 + 16 * algorithm.rounds, final=1 + 16, overlap=64),
            uses_block_ram=True,
        ),
    ]


def refusals(algorithm: Jh) -> Mapping[str, str]:
    return {
        "fold-h2": "a round of JH is one S-box layer and one linear layer, "
        "so it has no two like halves to run in turn. fold-v2 halves its width instead",
        "dsp": "JH has no additions or multiplications for a DSP block to do",
    }
