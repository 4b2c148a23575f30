"""`checker leakage`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from host.cli.board_options import with_place
from host.cli.options import CORE_HELP, ForceOption, JobsOption, JsonOption, SchedulerOption
from host.cli.output import print_json, progress_bar, show
from host.cli.storing import ResultsOption, StoreOption, start_run
from host.cli.traces import (
    CaptureLinkOption,
    CaptureOption,
    MasksOption,
    PlotOption,
    SaveOption,
    capture_function,
    check_outputs,
    draw,
)
from host.on_board import Place
from protocol.errors import InputError

PRINTED_ROWS = 10


@with_place
def leakage(
    context: Context,
    core: Annotated[str | None, Argument(metavar="[CORE]", help=CORE_HELP)] = None,
    traces: Annotated[int, Option(help="In a set. A leak is confirmed on a second set.")] = 10_000,
    order: Annotated[int, Option(help="1 compares means, 2 variances and 3 skews.")] = 1,
    hmac: Annotated[bool, Option("--hmac", help="The secret is an HMAC's key.")] = False,
    size: Annotated[int, Option("--bytes", help="The message's size.")] = 32,
    fixed: Annotated[
        str | None, Option(metavar="HEX", help="The fixed secret. By default zeros.")
    ] = None,
    both_random: Annotated[
        bool, Option("--both-random", help="Test the setup: nothing may leak.")
    ] = False,
    seed: Annotated[int, Option(help="For the classes, secrets, masks and noise.")] = 1,
    noise: Annotated[float, Option(help="Add normal noise of this deviation, in bits.")] = 0,
    nets: Annotated[bool, Option("--nets", help="Count all nets, not only registers.")] = False,
    masks: MasksOption = True,
    all_cycles: Annotated[
        bool, Option("--all-cycles", help="Keep those in which a plain word crosses a port.")
    ] = False,
    probing: Annotated[
        bool, Option(help="Probe a masked core's mapped netlist. Without, it gets no pass.")
    ] = True,
    timed: Annotated[
        bool, Option("--timed", help="Count all changes of the mapped netlist, with its glitches.")
    ] = False,
    plot: PlotOption = None,
    save: SaveOption = None,
    file: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Test such a file, and no core.")
    ] = None,
    capture: CaptureOption = None,
    link: CaptureLinkOption = None,
    place: Place = "sim",
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    force: ForceOption = False,
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Test whether a core's power depends on its secret, and find where."""
    from host.leakage import Request, assess, assess_board, assess_file, parts

    request = Request(
        traces,
        order=order,
        hmac=hmac,
        message_bytes=size,
        fixed=fixed,
        both_random=both_random,
        seed=seed,
        noise=noise,
        nets=nets,
        masks=masks,
        all_cycles=all_cycles,
        probing=probing,
        timed=timed,
    )
    if (core is None) == (file is None):
        raise InputError("Name either a core, or a file of traces with --from.")
    if file and (request != Request(order=order) or save or capture or jobs or scheduler):
        raise InputError("--from tests all of a file's traces, and takes only --order and --plot.")
    if capture and (jobs or scheduler):
        raise InputError("--jobs and --scheduler are for simulated traces.")
    check_outputs(plot, save, force, file, capture)
    function = capture_function(capture, place, link)
    run = start_run(context, results, store)
    with progress_bar(str(core or file)) as progress:
        common: dict[str, Any] = {"save": save, "force": force, "on_progress": progress}
        if core is None:
            test = assess_file(str(file), order, progress)
        elif function:
            test = assess_board(core, function, place, request, link, **common)
        else:
            test = assess(core, request, workers=jobs, scheduler=scheduler, **common)
    test.keep(run)
    if json:
        print_json(test.to_json())
    else:
        timing = [test.timing.sentence] if test.timing else []
        print(test.title, test.verdict, *timing, *test.notes, sep="\n")
        for table in parts.findings(test, PRINTED_ROWS):
            print()
            show(table)
    if plot:
        draw(parts.chart([test]), plot, force)
