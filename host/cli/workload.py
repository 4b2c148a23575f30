"""`checker workload`."""

from typing import Annotated

from typer import Argument, Context, Option

from host.cli.board_options import require_equal_counts, with_place
from host.cli.options import JsonOption, SomeCoresArgument
from host.cli.output import print_json, progress_bar, show
from host.cli.storing import ResultsOption, StoreOption
from host.cli.studies import ClockOption, LinksOption, begin_study
from host.on_board import Place


@with_place
def workload(
    context: Context,
    name: Annotated[
        str, Argument(help="Like ml-kem-768, ml-dsa-65 or slh-dsa-shake-128f, or a CSV file.")
    ],
    cores: SomeCoresArgument = None,
    links: LinksOption = None,
    clock: ClockOption = None,
    energy: Annotated[
        bool, Option("--energy", help="Add µJ on asic180, which synthesises each core.")
    ] = False,
    place: Place = "sim",
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Measure what hashing costs a key exchange, a signature, or your own list of calls."""
    from host.studies import parse_links
    from host.studies.parts import board_checks
    from host.studies.workloads import find_workload, measure_workload, parts
    from host.studies.workloads.cost import named_costs

    chosen, calls = parse_links(links or []), find_workload(name)
    run, syntheses = begin_study(context, clock, place, results, store)
    with progress_bar(name) as progress:
        costs = measure_workload(calls, cores or [], chosen, place, run, progress, energy)
    operations = parts.operations(named_costs(costs), syntheses, clock)
    checks = [check for each in operations for check in each.board_checks]
    if json:
        print_json([each.to_json() for each in operations])
    else:
        show(parts.table(operations), board_checks.table(checks))
    require_equal_counts((each.label, each.check) for each in checks)
