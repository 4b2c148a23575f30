"""`checker compare`."""

import sys
from typing import Annotated

from typer import Context, Option

from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S
from host.cli.options import (
    CoresArgument,
    ForceOption,
    JobsOption,
    JsonOption,
    OutputBitsOption,
    TimeLimitOption,
    length_bits,
)
from host.cli.output import print_json, print_text, progress_with_words, show
from host.cli.report import CaptionOption, ColumnsOption, FragmentsOption, OutOption
from host.cli.storing import ResultsOption, StoreOption, start_run, warn_of_damage
from host.cli.synth import TARGET_HELP
from protocol.link import Link


def compare(
    context: Context,
    cores: CoresArgument,
    size: Annotated[
        int | None, Option("--bytes", min=0, help="The message's length; by default 64.")
    ] = None,
    bits: Annotated[int | None, Option(min=0, help="The same, in bits.")] = None,
    output_bits: OutputBitsOption = None,
    workload: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Like ml-kem-768 or slh-dsa-shake-128f, or a CSV file of calls."
        ),
    ] = None,
    operation: Annotated[
        str | None, Option(metavar="NAME", help="Only this one of the workload's, such as sign.")
    ] = None,
    target: Annotated[str, Option(help=TARGET_HELP)] = "asic180",
    link: Annotated[Link, Option(case_sensitive=False, help="ports: the core alone.")] = Link.PORTS,
    out: OutOption = None,
    fragments: FragmentsOption = False,
    columns: ColumnsOption = None,
    caption: CaptionOption = None,
    force: ForceOption = False,
    fresh: Annotated[bool, Option("--fresh", help="Use no stored result.")] = False,
    time_limit: TimeLimitOption = DEFAULT_CPU_LIMIT_S,
    jobs: JobsOption = None,
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Say which core is fastest, smallest and uses the least energy."""
    from host import comparing
    from host.comparing.parts import empty_table
    from host.history.select import known_results
    from host.report import Report, save
    from host.report.files import require_formats
    from host.results.context import RunContext
    from host.results.store import Store

    question = comparing.Question(
        length_bits(bits, size), output_bits, workload, operation, target, link
    )
    # A mistyped option must not cost a synthesis.
    Report([empty_table()], []).edited(columns)
    require_formats(out or [], fragments)
    kept = Store(results)
    known = None if fresh else known_results(kept)
    warn_of_damage(kept)
    run = start_run(context, results, store)
    try:
        with progress_with_words() as progress:
            given = RunContext(run, progress, jobs=jobs, known=known)
            answer = comparing.compare(cores, question, given, time_limit)
    except KeyboardInterrupt:
        if run and run.size():
            advice = "`checker report --only comparison` ranks them. Ask again to go on."
            print(f"The finished cores are stored, and {advice}", file=sys.stderr)
        raise
    for complaint in answer.complaints():
        print(f"Error: {complaint}", file=sys.stderr)
    report = Report.of(answer.parts())
    if answer.rows:
        report = report.edited(columns, caption or ())
    if json:
        print_json(answer.to_json())
    elif answer.rows:
        print_text(str(answer))
        print()
        show(*report.tables)
    if out and answer.rows:
        written = save(report, *out, replace=force, keep=[kept.path], fragments=fragments)
        print("Wrote", *written, file=sys.stderr)
    elif report.charts and not json and sys.stdout.isatty():
        print("Add --out plot.png or --out page.html for the plot of time against area.")
    if answer.failures:
        sys.exit(min(error.exit_status for error in answer.failures.values()))
