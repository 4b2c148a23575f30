"""Make the shipped figures, the tables in docs/results.md and the plots beside them.

Run `python -m benchmarks.synthesis`. Finished jobs are cached, so it can be stopped and resumed.
"""

import json
import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from benchmarks.synthesis_plan import ROUTED_LINK, plan
from benchmarks.synthesis_plots import write_plots
from benchmarks.synthesis_tables import with_tables
from host.synthesis import Progress, Request, Status, Synthesis, shipped, synthesise
from host.synthesis.data import SHIPPED_FILE

DOCS = Path(__file__).parent.parent / "docs"
# BMW takes most of the default limit to map, and more on a slower machine.
MAP_FOR_S = 1800


def main(
    docs_only: Annotated[
        bool, Option("--docs-only", help="Use the shipped figures as they are.")
    ] = False,
    route_up_to: Annotated[
        int, Option(help="Leave a round-two core of more LUTs unrouted.")
    ] = 16_000,
    route_for: Annotated[
        float, Option(help="Processor seconds for routing each of the others.")
    ] = 300,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    if docs_only:
        results = shipped()
    else:
        results = measure(route_up_to, route_for, jobs=jobs, scheduler=scheduler)
        lines = ",\n".join(json.dumps(_portable(each).to_json()) for each in results)
        SHIPPED_FILE.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    page = DOCS / "results.md"
    page.write_text(with_tables(page.read_text(encoding="utf-8"), results), encoding="utf-8")
    write_plots(results, DOCS / "plots")


def measure(route_up_to: int, route_for_s: float, **options: Any) -> list[Synthesis]:
    def show(progress: Progress) -> None:
        if result := progress.result:
            print(f"{result.target}, scope {result.scope}, {progress.message}", flush=True)
            if result.status in (Status.TOOL_MISSING, Status.FAILED):
                sys.exit(result.reason)

    run = partial(synthesise, on_progress=show, cpu_limit_s=MAP_FOR_S, **options)
    batches: dict[Request, list[str]] = defaultdict(list)
    for core, request in plan():
        batches[request].append(core)
    results = []
    for request, cores in batches.items():
        if (request.target, request.scope) != (ROUTED_LINK.target, ROUTED_LINK.scope):
            results += run(cores, request)
            continue
        mapped = run(cores, replace(request, map_only=True))
        small = [each.core for each in mapped if each.luts and each.luts <= route_up_to]
        results += run(small, request, cpu_limit_s=route_for_s)
        reason = f"Routing was not tried above {route_up_to:,} LUTs."
        large = [each for each in mapped if each.core not in small]
        results += [replace(each, reason=each.reason or reason) for each in large]
    return results


def _portable(result: Synthesis) -> Synthesis:
    return replace(result, critical_path=[], folder=None, runs=[])


if __name__ == "__main__":
    typer.run(main)
