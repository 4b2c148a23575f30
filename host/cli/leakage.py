"""`checker leakage`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from host.cli.board_options import with_place
from host.cli.options import CORE_HELP, ForceOption, JsonOption, check_plot
from host.cli.output import print_json, progress_bar
from host.cli.storing import ResultsOption, StoreOption, start_run
from host.on_board import Place
from protocol.errors import InputError
from protocol.link import Link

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
    masks: Annotated[bool, Option(help="Without, a masked core's random bits are zeros.")] = True,
    all_cycles: Annotated[
        bool, Option("--all-cycles", help="Keep those in which a plain word crosses a port.")
    ] = False,
    probing: Annotated[
        bool, Option(help="Probe a masked core's mapped netlist. Without, it gets no pass.")
    ] = True,
    timed: Annotated[
        bool, Option("--timed", help="Count all changes of the mapped netlist, with its glitches.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw t, as .png, .svg or .pdf.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Write the traces, as .npz, .h5 or .trs.")
    ] = None,
    file: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Test such a file, and no core.")
    ] = None,
    capture: Annotated[
        Path | None, Option(metavar="FILE", help="On a board: Python with a function `capture`.")
    ] = None,
    link: Annotated[Link | None, Option(case_sensitive=False, help="With --capture.")] = None,
    place: Place = "sim",
    jobs: Annotated[int | None, Option(min=1, max=1024, help="By default one a processor.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask cluster.")] = None,
    force: ForceOption = False,
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Test whether a core's power depends on its secret, and find where."""
    from host.cli.studies import show
    from host.leakage import Request, assess, assess_board, assess_file, load_capture
    from host.leakage import parts as shown

    request = Request(
        *(traces, order, hmac, size, fixed, both_random, seed, noise, nets, masks, all_cycles),
        probing=probing,
        timed=timed,
    )
    if (core is None) == (file is None):
        raise InputError("Name either a core, or a file of traces with --from.")
    if file and (request != Request(order=order) or save or capture or jobs or scheduler):
        raise InputError("--from tests all of a file's traces, and takes only --order and --plot.")
    if not capture and (place != "sim" or link not in (None, Link.PORTS)):
        raise InputError("A board or a link needs --capture, to record the traces.")
    if capture and (jobs or scheduler):
        raise InputError("--jobs and --scheduler are for simulated traces.")
    if plot:
        check_plot(plot, force, [each for each in (file, capture) if each])
    function = load_capture(capture) if capture else None
    run = start_run(context, results, store)
    with progress_bar(str(core or file)) as progress:
        if core is None:
            test = assess_file(str(file), order, progress)
        elif function:
            test = assess_board(
                core, function, place, request, link, save=save, force=force, on_progress=progress
            )
        else:
            test = assess(
                core,
                request,
                save=save,
                force=force,
                workers=jobs,
                scheduler=scheduler,
                on_progress=progress,
            )
    test.keep(run)
    if json:
        print_json(test.to_json())
    else:
        timing = [test.timing.sentence] if test.timing else []
        print(test.title, test.verdict, *timing, *test.notes, sep="\n")
        for table in shown.findings(test, PRINTED_ROWS):
            print()
            show(table)
    if plot:
        from host.report.content import Report
        from host.report.files import save as save_report

        save_report(Report([], [shown.chart([test])]), plot, replace=force)
