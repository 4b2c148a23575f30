"""`checker runs`, `rerun` and `baseline`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from host.cli.options import ForceOption, JobsOption, JsonOption, SchedulerOption
from host.cli.output import print_json, print_table, progress_bar, show
from host.cli.storing import (
    ResultsOption,
    RunsOption,
    StoredCoresArgument,
    warn_of_damage,
)
from host.cli.studies import LinksOption
from protocol.errors import InputError

if TYPE_CHECKING:
    from host.history.rerun import Difference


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
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    results: ResultsOption = None,
    json: JsonOption = False,
) -> None:
    """Repeat stored runs, and list what differs. The exit status is 1 if anything does."""
    from host.history import rerun as repeating
    from host.history.baseline import read_baseline
    from host.results.context import RunContext
    from host.results.store import Store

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
    differences, errors = comparison.differences, comparison.errors
    if json:
        listed = [each._asdict() for each in differences]
        print_json({"same": comparison.same, "differences": listed, "errors": [*map(str, errors)]})
    else:
        _print_differences(comparison.same, differences, has_runs=not baseline)
        for error in errors:
            print(f"Not repeated: {error}", file=sys.stderr)
    for title in comparison.skipped:
        print(f"Cannot be repeated: {title}", file=sys.stderr)
    fails = any(each.worse for each in differences) if baseline else bool(differences)
    raise Exit(max([int(fails), *(error.exit_status for error in errors)]))


def _print_differences(same: int, differences: Sequence["Difference"], has_runs: bool) -> None:
    from host.results.table import Table, text

    summary = f"{same} results are the same; {len(differences)} values differ"
    if not differences:
        print(f"{summary}.")
        return
    names = {each.core for each in differences}
    has_namesakes = len({(each.core, each.reference) for each in differences}) > len(names)
    is_printed = {"run": has_runs, "reference": has_namesakes, "caveat": False}
    rows = [each._asdict() for each in differences]
    columns = [text(key, printed=is_printed.get(key, True)) for key in rows[0]]
    show(Table("", "Differences", columns, rows, keeps_columns=True))
    print(f"{summary}, {sum(each.worse for each in differences)} for the worse.")
    for caveat in dict.fromkeys(each.caveat for each in differences if each.caveat):
        print(caveat)
