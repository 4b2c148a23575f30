"""Renew the shipped figures of layout and of energy, and the tables that show them.

Run `python -m benchmarks.energy`. It makes only the figures that are missing or whose Verilog has
changed, and saves after each. Layouts and cross-checks need `openroad` on the PATH.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument

from benchmarks import energy_tables
from benchmarks.energy_plan import ENERGIES, LAYOUT, layouts
from benchmarks.renewing import AllOption, DocsOnlyOption, filled, is_chosen, portable
from benchmarks.synthesis import CPU_LIMIT_S, ROOT, is_stale
from host.synthesis import Status, synthesise
from host.synthesis.energy import measure_energy
from host.synthesis.energy_result import Energy
from host.synthesis.result import Synthesis

FILE = Path(__file__).with_name("energy.json")
PAGE = ROOT / "docs" / "results.md"

# By `CORE/KIND`, where the kind is `layout` or one of `ENERGIES`.
Figures = dict[str, Any]


def main(
    patterns: Annotated[
        list[str] | None, Argument(help="Only those that match CORE/KIND, like 'sha256:*/layout'.")
    ] = None,
    everything: AllOption = False,
    docs_only: DocsOnlyOption = False,
) -> None:
    figures = load()
    for key, make in ({} if docs_only else plan()).items():
        is_due = everything or key not in figures or is_stale(figures[key])
        if is_due and is_chosen(key, patterns):
            print(key, flush=True)
            figures[key] = make()
            save(figures)
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), figures), encoding="utf-8")


def plan() -> dict[str, Callable[[], Energy | Synthesis]]:
    """How to make each figure; the quick ones first."""
    made: dict[str, Callable[[], Energy | Synthesis]] = {}
    for kind, (cores, request) in ENERGIES.items():
        for core in cores:
            made[f"{core}/{kind}"] = lambda c=core, r=request: measure_energy([c], r)[0]
    return made | {f"{core}/layout": lambda c=core: _lay_out(c) for core in layouts()}


def load() -> Figures:
    entries = json.loads(FILE.read_text(encoding="utf-8"))
    return {
        key: (Synthesis if key.endswith("/layout") else Energy).from_json(entry)
        for key, entry in entries.items()
    }


def save(figures: Figures) -> None:
    kept = [key for key in plan() if key in figures]
    lines = ",\n".join(f'"{key}": {json.dumps(figures[key].to_json())}' for key in kept)
    FILE.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def with_tables(page: str, figures: Figures) -> str:
    return filled(page, energy_tables.TABLES, figures)


def _lay_out(core: str) -> Synthesis:
    (result,) = synthesise([core], LAYOUT, cpu_limit_s=CPU_LIMIT_S)
    if result.status in (Status.TOOL_MISSING, Status.FAILED):
        raise SystemExit(result.reason)
    return portable(result)


if __name__ == "__main__":
    typer.run(main)
