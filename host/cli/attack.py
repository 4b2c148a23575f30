"""`checker attack`."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from host.attack.request import DEFAULT_NOISE, AttackRequest
from host.cli.board_options import with_place
from host.cli.options import CoreArgument, ForceOption, JsonOption
from host.cli.output import print_json, progress_bar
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
    masks: MasksOption = True,
    plot: PlotOption = None,
    save: SaveOption = None,
    file: Annotated[
        Path | None,
        Option("--from", metavar="FILE", help="Attack such a file. CORE names its algorithm."),
    ] = None,
    capture: CaptureOption = None,
    link: CaptureLinkOption = None,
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

    request = AttackRequest(
        hmac, traces, key, message_bytes=size, seed=seed, noise=noise, masks=masks
    )
    message = None if forge is None else from_hex(forge, "message to forge")
    if file and (save or capture):
        raise InputError("--from takes the traces from a file. Drop --save and --capture.")
    if (file or capture) and jobs > 1:
        raise InputError("--jobs is for simulated traces.")
    check_outputs(plot, save, force, file, capture)
    function = capture_function(capture, place, link)
    run = start_run(context, results, store)
    with progress_bar(str(file or core)) as progress:
        common: dict[str, Any] = {"forge": message, "on_progress": progress}
        if file:
            found = recovering.attack_file(core, file, request, **common)
        elif function:
            found = recovering.attack_board(
                core, function, place, request, link, save=save, force=force, **common
            )
        else:
            found = recovering.attack(core, request, save=save, force=force, workers=jobs, **common)
    found.keep(run)
    if json:
        print_json(found.to_json())
    else:
        print(found.title, *found.findings(), *found.notes, sep="\n")
    if plot:
        draw(parts.chart([found]), plot, force)
