"""`checker synth` and `checker export`."""

from __future__ import annotations

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S, SMALLEST, Settings, Status
from host.cli.options import (
    CoreArgument,
    CoresArgument,
    JobsOption,
    JsonOption,
    SchedulerOption,
    TimeLimitOption,
)
from host.cli.output import print_json, print_table, progress_bar, show
from host.cli.storing import ResultsOption, StoreOption, start_run
from host.measurement import Scope
from protocol.errors import InputError, ToolError
from protocol.link import Link

if TYPE_CHECKING:
    from host.synthesis import Synthesis

TARGET_HELP = (
    "Routed: ecp5, ice40, nexus. Area only: xc5v, xc7, xc6s, xc3s, cyclonev. "
    "Standard cells: asic180, asic180-layout. Vendor tools: vivado, ise, quartus."
)
ScopeOption = Annotated[
    Scope,
    Option(
        case_sensitive=False,
        help="The core alone, behind FIFO ports, padding behind AXI4-Stream, or on the link.",
    ),
]
ScopeLinkOption = Annotated[
    Link | None, Option(case_sensitive=False, help="For the scope link; by default classic.")
]
LibertyOption = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Your cell library, plain or compressed. Repeat it for each file."),
]
LefOption = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Your library's LEF, for a layout. Repeat it, technology first."),
]


def synth(
    context: Context,
    cores: CoresArgument,
    target: Annotated[str, Option(help=TARGET_HELP)] = "ecp5",
    scope: ScopeOption = Scope.FIFO,
    link: ScopeLinkOption = None,
    map_only: Annotated[bool, Option("--map-only", help="Area alone, which is quick.")] = False,
    details: Annotated[
        bool, Option("--details", help="Show cells, the critical path and the job's folder.")
    ] = False,
    effort: Annotated[int, Option(metavar="RUNS", help="Search for better settings.")] = 1,
    device: Annotated[str | None, Option(help=f"A part, or `{SMALLEST}` that fits.")] = None,
    clock: Annotated[float | None, Option(metavar="MHZ", help="The clock to aim for.")] = None,
    strategy: Annotated[str | None, Option(help="A named set of tool options.")] = None,
    seed: Annotated[int | None, Option(help="The placer's seed.")] = None,
    liberty: LibertyOption = None,
    lef: LefOption = None,
    picture: Annotated[
        Path | None, Option(metavar="DIR", help="Copy each layout's picture into this folder.")
    ] = None,
    time_limit: TimeLimitOption = DEFAULT_CPU_LIMIT_S,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Verify cores, then find their area, Fmax and throughput."""
    from boards.cores import cores_of
    from boards.tools.synthesis.targets import find_target
    from host.synthesis import Request, synthesise
    from host.synthesis.cost_tables import costs
    from host.synthesis.stored import SYNTHESIS

    settings = Settings(device, clock, strategy, seed)
    request = Request(
        target, scope, link, settings, effort, map_only, liberty=liberty or (), lef=lef or ()
    )
    if picture and (map_only or find_target(target).method != "layout"):
        raise InputError("Only a layout has a picture. Choose --target asic180-layout.")
    specs = cores_of(cores)
    with progress_bar(f"Synthesising for {target}", len(specs)) as advance:
        found = synthesise(
            specs,
            request,
            jobs=jobs,
            scheduler=scheduler,
            cpu_limit_s=time_limit,
            run=start_run(context, results, store),
            on_progress=lambda progress: advance(progress.done),
        )
    if picture:
        found = [_with_picture_in(picture, result) for result in found]
    built = SYNTHESIS.entries(({"core": spec.reference}, each) for spec, each in zip(specs, found))
    named = [(each.name.label, each.result) for each in built]
    if json:
        print_json([result.to_json() | {"label": label} for label, result in named])
    else:
        show(costs(built))
        for label, result in named:
            if result.picture:
                print(f"Picture of {label}: {result.picture}")
            if len(result.runs) > 1:
                _print_search(label, result)
            if details:
                _print_details(label, result)
    for label, result in named:
        if result.status is not Status.OK:
            print(f"{label}: {result.status}. {result.reason}", file=sys.stderr)
    # A core that is too large or too slow to route is a finding. A broken flow is a failure.
    if any(result.status in (Status.TOOL_MISSING, Status.FAILED) for result in found):
        sys.exit(ToolError.exit_status)


def export(
    core: CoreArgument,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write into.")] = Path(),
    scope: ScopeOption = Scope.FIFO,
    link: ScopeLinkOption = None,
    target: Annotated[
        str | None,
        Option(help="Fit the Verilog to a family. vivado, ise and quartus add a project."),
    ] = None,
    device: Annotated[str | None, Option(help="The project's part.")] = None,
    clock: Annotated[float | None, Option(metavar="MHZ", help="The project's clock.")] = None,
    force: Annotated[bool, Option("--force", help="Replace files that differ.")] = False,
    json: JsonOption = False,
) -> None:
    """Write a core as stand-alone Verilog."""
    from host.synthesis.export import export_core

    exported = export_core(core, out, scope, link, target, Settings(device, clock), force)
    if json:
        print_json(exported)
        return
    print(f"Wrote {', '.join(exported.files)} in {out}. The top module is {exported.top}.")
    for direction, ports in (("Inputs ", exported.inputs), ("Outputs", exported.outputs)):
        print(direction, *(name if n == 1 else f"{name}[{n}]" for name, n in ports.items()))
    if exported.command:
        print(f"Run it there with: {exported.command}")


def _with_picture_in(folder: Path, result: Synthesis) -> Synthesis:
    from boards.tools.own_files import write_files

    if result.picture is None:
        return result
    name = re.sub(r"[^\w.-]", "-", f"{result.core}-{result.design_hash[:6]}")
    path = folder / f"{name}.png"
    write_files({path: Path(result.picture).read_bytes()}, kind="layout picture")
    return replace(result, picture=str(path))


def _print_search(label: str, result: Synthesis) -> None:
    rows = [
        [_options(run.settings), _number(run.area, ".0f"), _number(run.fmax_mhz, ".1f"), run.status]
        for run in result.runs
    ]
    note = (
        f"Best for its area {result.fmax_mhz} MHz, median {result.median_fmax_mhz} MHz. "
        f"To repeat the best: {_options(result.settings)}"
    )
    print()
    print_table(["Settings", f"Area ({result.area_unit}s)", "MHz", "Status"], rows, label, note)


def _print_details(label: str, result: Synthesis) -> None:
    cells = ", ".join(f"{number} {cell}" for cell, number in result.cells.items())
    tools = ", ".join(f"{tool} {version}" for tool, version in result.tools.items())
    print(f"\n{label}, design {result.design_hash}")
    print(f"Cells   {cells or '-'}\nTools   {tools or '-'}\nFolder  {result.folder or '-'}")
    if result.reader:
        print(f"Netlist from {result.reader}; vectors {result.netlist_check}")
    if result.critical_path:
        rows = [[f"{arrival_ns:.2f}", point] for arrival_ns, point in result.critical_path]
        print_table(["ns", "Critical path"], rows)


def _options(settings: Settings) -> str:
    given = {name.split("_")[0]: value for name, value in vars(settings).items()}
    return " ".join(f"--{name} {value}" for name, value in given.items() if value is not None)


def _number(value: float | None, form: str) -> str | None:
    return None if value is None else format(value, form)
