"""Renew the shipped figures, and the tables and plots that show them.

Run `python -m benchmarks.synthesis`. It makes only the figures that are missing or whose Verilog
has changed, and saves after each, so it can be stopped and resumed.
"""

import json
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from benchmarks.renewing import AllOption, DocsOnlyOption, is_chosen, portable
from benchmarks.synthesis_link import count_cycles
from benchmarks.synthesis_page import with_tables
from benchmarks.synthesis_plan import Entry, plan
from benchmarks.synthesis_plots import write_plots
from benchmarks.synthesis_seeds import route_other_seeds
from benchmarks.synthesis_tables import ShippedFigures
from boards.cores import find_core
from boards.design_hash import revision
from host.measurement import Scope
from host.synthesis import Status, Synthesis, SynthesisProgress, shipped, synthesise
from host.synthesis.data import SHIPPED_FILE
from host.synthesis.designs import design_hash

ROOT = Path(__file__).parent.parent
PAGES = (ROOT / "docs" / "results.md", ROOT / "README.md")
# Generous, so that a slow machine gets the same figures.
CPU_LIMIT_S = 1800

Key = tuple[str, str, str]


def main(
    patterns: Annotated[
        list[str] | None,
        Argument(help="Only the figures that match CORE/TARGET/SCOPE, like 'sha256:*/ecp5/*'."),
    ] = None,
    everything: AllOption = False,
    docs_only: DocsOnlyOption = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    planned = {key_of(entry): entry for entry in plan()}
    results = {(each.core, each.target, each.scope): each for each in shipped()}

    def keep(result: Synthesis) -> None:
        results[result.core, result.target, result.scope] = result
        _write([results[key] for key in planned if key in results])

    def save(progress: SynthesisProgress) -> None:
        if result := progress.result:
            print(f"{result.target}, scope {result.scope}, {progress.message}", flush=True)
            if result.status in (Status.TOOL_MISSING, Status.FAILED):
                sys.exit(result.reason)
            keep(portable(result))

    due = []
    for key, entry in ({} if docs_only else planned).items():
        if is_chosen("/".join(key), patterns):
            if not everything and (known := same_circuit(entry, shipped())):
                keep(known)
            else:
                due.append(entry)
    options = {"jobs": jobs, "scheduler": scheduler, "cpu_limit_s": CPU_LIMIT_S}
    for request in dict.fromkeys(request for _, request in due):
        cores = [core for core, each in due if each == request]
        synthesise(cores, request, on_progress=save, **options)
    kept = [results[key] for key in planned if key in results]
    _write(kept)
    if not docs_only:
        count_cycles(ShippedFigures(kept))
    if not docs_only and not patterns:
        route_other_seeds(ShippedFigures(kept), everything, **options)
    for page in PAGES:
        page.write_text(with_tables(page.read_text(encoding="utf-8"), kept), encoding="utf-8")
    write_plots(kept, ROOT / "docs" / "plots")


def key_of(entry: Entry) -> Key:
    core, request = entry
    return core, request.target, request.scope.value


def is_stale(result: Synthesis) -> bool:
    spec = find_core(result.core)
    today = design_hash(spec, Scope(result.scope)), revision(spec)
    return (result.design_hash, result.revision) != today


def same_circuit(entry: Entry, known: Iterable[Synthesis]) -> Synthesis | None:
    """A result for the entry's very Verilog, under the entry's name and today's revision."""
    core, request = entry
    spec = find_core(core)
    wanted = (spec.algorithm.name, request.target, design_hash(spec, request.scope))
    found = (each for each in known if (each.algorithm, each.target, each.design_hash) == wanted)
    result = next(found, None)
    return result and replace(result, core=core, revision=revision(spec))


def _write(results: list[Synthesis]) -> None:
    lines = ",\n".join(json.dumps(each.to_json()) for each in results)
    SHIPPED_FILE.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
