"""`checker latency`, `throughput` and `demo`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from host.cli.board_options import require_equal_counts, with_place
from host.cli.options import (
    JsonOption,
    LengthsInBytesOption,
    OutputBitsOption,
    SomeCoresArgument,
    lengths_bits,
)
from host.cli.output import print_json, progress_bar, show
from host.cli.storing import ResultsOption, StoreOption, command_line, warn_of_damage
from host.on_board import Place
from protocol.errors import InputError

if TYPE_CHECKING:
    from host.results.store import Run
    from host.studies import Plan
    from host.studies.parts.subject import Subject
    from host.synthesis import Synthesis

AllOption = Annotated[bool, Option("--all", help="The basic core of every algorithm.")]
PaperOption = Annotated[bool, Option("--paper", help="The nine that Kobayashi et al. measured.")]
LinksOption = Annotated[
    list[str] | None,
    Option(
        "--link",
        metavar="LINKS",
        help="Any of classic,two-cycle,stream,ports; all is the first three.",
    ),
]
ClockOption = Annotated[
    str | None,
    Option(
        metavar="MHZ|board|TARGET",
        help="The clock for times. By default the measured design's ecp5 Fmax, if it is known.",
    ),
]


@with_place
def latency(
    context: Context,
    cores: SomeCoresArgument = None,
    every: AllOption = False,
    paper: PaperOption = False,
    bits: Annotated[
        str | None,
        Option(metavar="LENGTHS", help="Like 128,256,1024-4096:512. By default the paper's five."),
    ] = None,
    sizes: LengthsInBytesOption = None,
    details: Annotated[
        bool, Option("--details", help="Show every count of several cores, as for one.")
    ] = False,
    output_bits: OutputBitsOption = None,
    links: LinksOption = None,
    clock: ClockOption = None,
    place: Place = "sim",
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Measure cycles against message length, with and without the interface."""
    from host.studies import DEFAULT_LENGTHS, Plan
    from host.studies.parts import board_checks, cycle_tables
    from host.studies.parts.ranking import ranking

    plan = Plan(lengths_bits(bits, sizes, DEFAULT_LENGTHS), output_bits=output_bits)
    lines = _study(context, _chosen(cores, every, paper), plan, links, clock, place, results, store)
    if json:
        print_json([s.latency_json(each) for s in lines for each in s.findings.latencies.values()])
    else:
        tables = []
        if details or len(lines) == 1:
            tables += [cycle_tables.measurements(lines), cycle_tables.terms(lines)]
        if len(lines) > 1 and len(plan.lengths) > 1:
            tables.append(cycle_tables.latency(lines))
        show(*tables, board_checks.table(board_checks.measured(lines)), ranking(lines))
    require_equal_counts((each.label, each.check) for each in board_checks.measured(lines))


@with_place
def throughput(
    context: Context,
    cores: SomeCoresArgument = None,
    every: AllOption = False,
    paper: PaperOption = False,
    packets: Annotated[
        str | None,
        Option(metavar="SIZES", help="Sizes in bytes, or imix. By default 40,576,1500,imix."),
    ] = None,
    mix: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A CSV file of bytes and count.")
    ] = None,
    hmac: Annotated[bool, Option("--hmac", help="Also authenticate the packets.")] = False,
    output_bits: OutputBitsOption = None,
    links: LinksOption = None,
    clock: ClockOption = None,
    place: Place = "sim",
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Measure long messages, packet mixes and HMAC."""
    from host.studies import packet_plan
    from host.studies.parts import board_checks, cycle_tables

    plan = packet_plan(packets, mix or [], hmac, output_bits)
    lines = _study(context, _chosen(cores, every, paper), plan, links, clock, place, results, store)
    if json:
        print_json([entry for each in lines for entry in each.throughput_json()])
    else:
        show(cycle_tables.throughput(lines), board_checks.table(board_checks.measured(lines)))
    require_equal_counts((each.label, each.check) for each in board_checks.measured(lines))


@with_place
def demo(
    context: Context,
    links: LinksOption = None,
    clock: ClockOption = None,
    place: Place = "sim",
    results: ResultsOption = None,
    store: StoreOption = True,
    json: JsonOption = False,
) -> None:
    """Repeat Kobayashi's Table 2, in simulation or on a board, beside the paper."""
    from host.report import Report, render
    from host.results.published import kobayashi
    from host.studies import DEFAULT_LENGTHS, Plan, parse_lengths
    from host.studies.parts import board_checks, cycle_tables
    from host.studies.parts import demo as demo_parts
    from host.studies.parts.ranking import ranking

    if place != "sim" and isinstance(place, str):
        raise InputError("A board runs one core at a time. Add --board to load the nine in turn.")
    plan = Plan(parse_lengths(DEFAULT_LENGTHS))
    doing = "Measuring nine cores; the first run takes a minute"
    lines = _study(context, list(kobayashi()), plan, links, clock, place, results, store, doing)
    against_paper = cycle_tables.against_paper(lines)
    checks = [] if place == "sim" else [board_checks.table(board_checks.measured(lines))]
    if json:
        tables = [cycle_tables.performance(lines, published=True), against_paper, *checks]
        print(render(Report(tables, []), "json"), end="")
    else:
        print(f"{demo_parts.verdict(against_paper)}\n")
        cycles = demo_parts.side_by_side(against_paper)
        show(cycles, demo_parts.performance(lines), *checks, ranking(lines))
    require_equal_counts((each.label, each.check) for each in board_checks.measured(lines))


def begin_study(
    context: Context, clock: str | None, place: Place, results: Path | None, keep: bool
) -> tuple[Run | None, list[Synthesis]]:
    """The run to store results in, and the stored syntheses that may give them a clock."""
    from host.history.select import known_results
    from host.results.store import Store
    from host.studies.clocks import check_clock
    from host.studies.counting import tool_versions
    from host.synthesis import Synthesis

    check_clock(clock)
    store = Store(results)
    syntheses = known_results(store).consult(Synthesis)
    warn_of_damage(store)
    return store.start_run(command_line(context), tool_versions(place)) if keep else None, syntheses


def _chosen(cores: list[str] | None, every: bool, paper: bool) -> list[str]:
    from crypto_fpga.catalog import algorithms
    from host.results.published import kobayashi

    chosen = [*(algorithms() if every else ()), *(kobayashi() if paper else ()), *(cores or ())]
    if not chosen:
        raise InputError("Name a CORE, or give --paper or --all. `checker list` shows the cores.")
    return chosen


def _study(
    context: Context,
    cores: Sequence[str],
    plan: Plan,
    links: list[str] | None,
    clock: str | None,
    place: Place,
    results: Path | None,
    keep: bool,
    doing: str = "Measuring",
) -> list[Subject]:
    from host.studies import parse_links, study
    from host.studies.findings import named
    from host.studies.parts.subject import subjects

    chosen = parse_links(links or [])
    run, syntheses = begin_study(context, clock, place, results, keep)
    with progress_bar(doing) as progress:
        findings = study(cores, plan, chosen, place, run, progress)
    return subjects(named(findings), syntheses, clock)
