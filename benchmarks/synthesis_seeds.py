"""The headlines again, with our cores placed from seeds that they were not tuned with."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.synthesis_against_public import PER_SLICE, SPEED, all_gains, spread
from benchmarks.synthesis_plan import CONTEST, ROUTED_LINK
from benchmarks.synthesis_tables import Row, ShippedFigures
from boards.tools.synthesis.job import Settings
from host.measurement import Scope
from host.results.published import kobayashi
from host.synthesis import Request, Synthesis, SynthesisProgress, synthesise

SEEDS = (2, 3)
# By seed and design hash: slices and MHz.
SEEDS_FILE = Path(__file__).with_name("seeds.json")
Placements = dict[int, dict[str, tuple[int | None, float | None]]]


def route_other_seeds(figures: ShippedFigures, everything: bool = False, **options: Any) -> None:
    """Route what has no Fmax yet, and save after each. The `options` are those of `synthesise`."""
    designs = {each.design_hash: each for each in _in_headlines(figures)}
    kept: Placements = {seed: {} for seed in SEEDS}
    for seed, known in _placements().items():
        kept[seed] = {design: known[design] for design in designs if design in known}

    def save(progress: SynthesisProgress) -> None:
        if result := progress.result:
            print(f"seed {result.settings.seed}, {progress.message}", flush=True)
            placed = kept[int(result.settings.seed or 0)]
            placed[result.design_hash] = result.slices, result.fmax_mhz
            SEEDS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(kept), indent=0) + b"\n")

    for seed, scope in product(SEEDS, Scope):
        routed = {design for design, (_, fmax_mhz) in kept[seed].items() if fmax_mhz}
        due = [
            each.core
            for design, each in designs.items()
            if each.scope == scope.value and (everything or design not in routed)
        ]
        if due:
            request = Request("ecp5", scope, settings=Settings(seed=seed))
            synthesise(due, request, on_progress=save, **options)


def by_seed(figures: ShippedFigures) -> list[Row]:
    rows = {measure: [measure] for measure in all_gains(figures)}
    headings = ["Measure"]
    for seed in SEEDS:
        headings += [f"Seed {seed}", "Lowest"]
        for measure, gains in all_gains(_placed_from(figures, seed)).items():
            rows[measure] += spread(gains)[:2]
    return [headings, *rows.values()]


def _placements() -> Placements:
    return msgspec.json.decode(SEEDS_FILE.read_bytes(), type=Placements)


def _placed_from(figures: ShippedFigures, seed: int) -> ShippedFigures:
    placed, results = _placements().get(seed, {}), []
    for each in figures.results:
        if each.target == "ecp5" and each.design_hash in placed:
            slices, fmax_mhz = placed[each.design_hash]
            results.append(replace(each, slices=slices, fmax_mhz=fmax_mhz))
    return ShippedFigures(results)


def _in_headlines(figures: ShippedFigures) -> Iterator[Synthesis]:
    found = [measure.ours(figures, name) for measure in (*PER_SLICE, *SPEED) for name in CONTEST]
    found += [figures.of(ROUTED_LINK, name).get("best-link") for name in kobayashi()]
    return filter(None, found)
