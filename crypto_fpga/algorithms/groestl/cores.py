"""Grøstl's own cores. Nothing here imports Migen."""

from collections.abc import Mapping
from dataclasses import replace

from crypto_fpga.algorithms.groestl.groestl import Groestl
from crypto_fpga.algorithms.groestl.shared import SharedGroestl, TBoxGroestl
from crypto_fpga.architecture import Architecture, CycleFormula, deferred
from crypto_fpga.generated.generic import iterative

COLUMN_CORE = "crypto_fpga.algorithms.groestl.column_core:ColumnCore"
T_BOX_CORE = "crypto_fpga.algorithms.groestl.t_box_core:TBoxCore"


def architectures(algorithm: Groestl) -> list[Architecture]:
    version = (algorithm.digest_bits, algorithm.tweaked)
    found = [iterative("pq-parallel", "P+Q: a round unit each, the same as basic", algorithm)]
    for folds in (2, 4, 8):
        summary = f"P+Q folded vertically: {algorithm.columns // folds} columns of each a cycle"
        found.append(iterative(f"fold-v{folds}", summary, Groestl(*version, folds)))
    if algorithm.digest_bits != 256:
        return found

    summary = "P/Q: one round unit for both, with a register inside its S-boxes"
    shared = iterative("pq-shared", summary, SharedGroestl(*version))
    t_boxes = replace(
        shared,
        name="bram",
        summary="P/Q with 64 T-boxes in block RAM",
        build=deferred(T_BOX_CORE, [TBoxGroestl(*version)], 1),
        uses_block_ram=True,
    )
    found += [shared, t_boxes]
    best = Architecture(
        "best",
        "P/Q, one column a cycle through eight pipeline stages, state in LUT RAM",
        deferred(COLUMN_CORE, algorithm, table_rows=0),
        CycleFormula(per_block=188, final=160, overlap=28),
    )
    found += [best, best.as_best_link()]
    if not algorithm.tweaked:
        return [*found, replace(shared, name="tillich")]
    return [
        *found,
        replace(
            best,
            name="low-area",
            summary="one column a cycle, with two of the eight S-boxes in one block RAM",
            build=deferred(COLUMN_CORE, algorithm, table_rows=2),
            uses_block_ram=True,
        ),
    ]


def refusals(algorithm: Groestl) -> Mapping[str, str]:
    return {
        "fold-h2": "a round has no two like halves to share; fold it vertically (fold-v2).",
        "dsp": "it has no integer arithmetic for a DSP block to do.",
    }
