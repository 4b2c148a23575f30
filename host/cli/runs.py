"""`checker runs`, `rerun` and `baseline`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from host.cli.options import ForceOption, JsonOption
from host.cli.output import print_json, print_table, progress_bar
from host.cli.storing import (
    ResultsOption,
    RunsOption,
    StoredCoresArgument,
    warn_of_damage,
)
from host.cli.studies import LinksOption, show
from protocol.errors import InputError


def runs(results: ResultsOption = None, json: JsonOption = False) -> None:
    """List the stored runs."""
    from host.results.store import Store

    stored = Store(results)
    if json:
        print_json([run._asdict() for run in stored.runs()])
    else:
        rows = [[run.id, run.started, run.results, run.command] for run in stored.runs()]
        print_table(["Run", "Started", "Results", "Command"], rows, str(stored.path))
    warn_of_damage(stored)


def baseline(
    file: Annotated[Path, Argument(metavar="FILE", help="The JSON file to write.")],
    cores: StoredCoresArgument = None,
    links: LinksOption = None,
    runs: RunsOption = None,
    force: ForceOption = False,
    results: ResultsOption = None,
    json: JsonOption = False,
) -> None:
    """Save stored results as a file for `rerun --baseline`, with paths relative to it."""
    from host.history.baseline import save_baseline
    from host.history.select import select
    from host.results.store import Store
    from host.studies import parse_links

    store = Store(results)
    if file.suffix.lower() != ".json" or file.resolve() == store.path.resolve():
        raise InputError(f"{file} cannot be a baseline. Name a new file that ends in .json.")
    found = select(store, cores or (), parse_links(links or []), runs or ())
    saved = save_baseline(found, file, force)
    if json:
        print_json({"file": str(file)} | saved._asdict())
    else:
        print(f"Saved {saved.results} results. Check them with: checker rerun --baseline {file}")
    for sentence in saved.left_out:
        print(f"Warning: {sentence}", file=sys.stderr)
    warn_of_damage(store)


def rerun(
    numbers: Annotated[
        list[int] | None, Argument(metavar="[RUN]...", help="By default, every run.")
    ] = None,
    baseline: Annotated[
        Path | None,
        Option(metavar="FILE", help="Repeat this file, and fail only for what is worse."),
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="PERCENT", min=0, help="Growth in area that a baseline allows.")
    ] = 0,
    port: Annotated[str | None, Option(help="In place of each run's own port.")] = None,
    jobs: Annotated[
        int | None,
        Option(min=1, max=1024, help="Tools or trace workers; by default one a processor."),
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask cluster.")] = None,
    results: ResultsOption = None,
    json: JsonOption = False,
) -> None:
    """Repeat stored runs, and list what differs. The exit status is 1 if anything does."""
    from host.history import rerun as repeating
    from host.history.baseline import read_baseline
    from host.results.context import RunContext
    from host.results.store import Store
    from host.results.table import Table, text

    if numbers and baseline:
        raise InputError("Give the numbers of stored runs or a --baseline, not both.")
    if tolerance and not (baseline and tolerance < float("inf")):
        raise InputError("--tolerance is a number of percent, and goes with --baseline.")
    with progress_bar("Repeating") as progress:
        context = RunContext(None, progress, place=port, jobs=jobs, scheduler=scheduler)
        if baseline:
            comparison = repeating.repeat(read_baseline(baseline), context, tolerance)
        else:
            comparison = repeating.rerun(Store(results), numbers or [], context)
    errors, listed = comparison.errors, [each._asdict() for each in comparison.differences]
    worse = sum(each["worse"] for each in listed)
    if json:
        print_json({"same": comparison.same, "differences": listed, "errors": [*map(str, errors)]})
    else:
        if listed:
            cores = {(each.core, each.reference) for each in comparison.differences}
            hidden = {"run": bool(baseline), "reference": len(cores) == len(dict(cores))}
            hidden["caveat"] = True
            columns = [text(key, printed=not hidden.get(key)) for key in listed[0]]
            show(Table("", "Differences", columns, listed))
        verdict = f", {worse} for the worse" * bool(listed)
        print(f"{comparison.same} results are the same; {len(listed)} values differ{verdict}.")
        for caveat in dict.fromkeys(each["caveat"] for each in listed if each["caveat"]):
            print(caveat)
        for error in errors:
            print(f"Not repeated: {error}", file=sys.stderr)
    for title in comparison.skipped:
        print(f"Cannot be repeated: {title}", file=sys.stderr)
    fails = bool(worse if baseline else listed)
    raise Exit(max([int(fails), *(error.exit_status for error in errors)]))
