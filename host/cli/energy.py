"""`checker energy`."""

from typing import Annotated

from typer import Context, Option

from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S, Settings
from host.cli.options import (
    CoresArgument,
    JsonOption,
    LengthsInBytesOption,
    OutputBitsOption,
    TimeLimitOption,
    lengths_bits,
)
from host.cli.output import print_json, progress_bar, show
from host.cli.storing import ResultsOption, StoreOption, start_run
from host.cli.synth import LefOption, LibertyOption, ScopeLinkOption, ScopeOption
from host.measurement import Scope


def energy(
    context: Context,
    cores: CoresArgument,
    bits: Annotated[
        str | None,
        Option(metavar="LENGTHS", help="Lengths and ranges, like 512,1024-4096:512. Default: 512."),
    ] = None,
    sizes: LengthsInBytesOption = None,
    output_bits: OutputBitsOption = None,
    clock: Annotated[
        float | None, Option(metavar="MHZ", help="The clock to run at; by default the Fmax.")
    ] = None,
    layout: Annotated[
        bool, Option("--layout", help="With wires and a clock tree; needs OpenROAD.")
    ] = False,
    target: Annotated[str, Option(help="asic180, or asic180-layout for --layout.")] = "asic180",
    scope: ScopeOption = Scope.FIFO,
    link: ScopeLinkOption = None,
    aim: Annotated[
        float | None, Option(metavar="MHZ", help="The clock to synthesise for, as in synth.")
    ] = None,
    strategy: Annotated[str | None, Option(help="As in synth.")] = None,
    liberty: LibertyOption = None,
    lef: LefOption = None,
    cross_check: Annotated[
        bool, Option("--cross-check", help="Compare with OpenSTA's power; needs OpenROAD.")
    ] = False,
    time_limit: TimeLimitOption = DEFAULT_CPU_LIMIT_S,
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Find the energy for a message and the mean power, on standard cells."""
    from boards.cores import cores_of
    from host.synthesis import Request
    from host.synthesis.energy import measure_energy
    from host.synthesis.energy_parts import table
    from host.synthesis.energy_result import EnergyRequest
    from host.synthesis.energy_stored import ENERGY

    lengths = lengths_bits(bits, sizes, "512")
    chosen = "asic180-layout" if layout and target == "asic180" else target
    settings = Settings(clock_mhz=aim, strategy=strategy)
    netlist = Request(chosen, scope, link, settings, liberty=liberty or (), lef=lef or ())
    request = EnergyRequest(lengths, clock, netlist, output_bits, cross_check)
    specs = cores_of(cores)
    run = start_run(context, results, store)
    with progress_bar("Measuring energy") as progress:
        found = measure_energy(
            specs, request, cpu_limit_s=time_limit, run=run, on_progress=progress
        )
    if json:
        print_json([each.to_json() for each in found])
    else:
        asked = [request.of(spec).to_json(spec.reference) for spec in specs for _ in lengths]
        show(table(ENERGY.entries(zip(asked, found))))
