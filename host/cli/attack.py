"""`checker attack`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from host.attack.request import DEFAULT_NOISE, AttackRequest
from host.cli.board_options import with_place
from host.cli.options import CoreArgument, ForceOption, JsonOption, check_plot, require_apart
from host.cli.output import print_json, progress_bar
from host.cli.storing import ResultsOption, StoreOption, start_run
from host.on_board import Place
from protocol.errors import InputError
from protocol.link import Link


@with_place
def attack(
    context: Context,
    core: CoreArgument,
    hmac: Annotated[bool, Option("--hmac", help="Attack an HMAC on this hash.")] = False,
    key: Annotated[
        str | None, Option(metavar="HEX", help="The victim's. By default the seed gives one.")
    ] = None,
    traces: Annotated[
        int | None, Option(help="At most. By default enough for the family, or all of a file.")
    ] = None,
    forge: Annotated[
        str | None, Option(metavar="HEX", help="Tag this message with what is recovered.")
    ] = None,
    size: Annotated[int, Option("--bytes", help="The size of the random messages.")] = 32,
    seed: Annotated[int, Option(help="For the key, messages, masks and noise.")] = 1,
    noise: Annotated[float, Option(help="Its deviation in simulation, in bits.")] = DEFAULT_NOISE,
    masks: Annotated[bool, Option(help="Without, a masked core's random bits are zeros.")] = True,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw SNR and ranks, as .png, .svg or .pdf.")
    ] = None,
    save: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write traces, messages and tags, as .npz, .h5 or .trs."),
    ] = None,
    file: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Attack such a file. CORE names its algorithm."),
    ] = None,
    capture: Annotated[
        Path | None, Option(metavar="FILE", help="On a board: Python with a function `capture`.")
    ] = None,
    link: Annotated[Link | None, Option(case_sensitive=False, help="With --capture.")] = None,
    place: Place = "sim",
    jobs: Annotated[int, Option(min=1, max=1024, help="Processes that simulate.")] = 1,
    force: ForceOption = False,
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Recover a keyed hash's secret state from its power, and say how many traces that takes."""
    # Before NumPy is loaded. The matrices are small, and on a busy machine its threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from crypto_fpga.keying import from_hex
    from host.attack import parts, recovering
    from host.leakage import load_capture

    request = AttackRequest(hmac, traces, key, size, seed, noise, masks)
    message = None if forge is None else from_hex(forge, "message to forge")
    if file and (save or capture):
        raise InputError("--from takes the traces from a file. Drop --save and --capture.")
    if not capture and (place != "sim" or link not in (None, Link.PORTS)):
        raise InputError("A board or a link needs --capture, to record the traces.")
    inputs = [each for each in (file, capture) if each]
    if plot:
        check_plot(plot, force, inputs)
    if save:
        require_apart(save, inputs)
    function = load_capture(capture) if capture else None
    run = start_run(context, results, store)
    with progress_bar(str(file or core)) as progress:
        if file:
            found = recovering.attack_file(core, file, request, forge=message, on_progress=progress)
        elif function:
            found = recovering.attack_board(
                core,
                function,
                place,
                request,
                link,
                forge=message,
                save=save,
                force=force,
                on_progress=progress,
            )
        else:
            found = recovering.attack(
                core,
                request,
                forge=message,
                save=save,
                force=force,
                workers=jobs,
                on_progress=progress,
            )
    found.keep(run)
    if json:
        print_json(found.to_json())
    else:
        print(found.title, *found.findings(), *found.notes, sep="\n")
    if plot:
        from host.report.content import Report
        from host.report.files import save as save_report

        save_report(Report([], [parts.chart([found])]), plot, replace=force)
