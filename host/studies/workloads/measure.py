"""Running a workload's calls on cores: each shape once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from boards.cores import find_core, find_cores
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import output_blocks
from host.checker import SIMULATOR, Checker
from host.on_board import BoardChecker, Place, in_turn
from host.parallel import in_parallel
from host.results.context import OnProgress, silent
from host.results.store import Run
from host.studies.counting import board_check, place_json, saying_what_is_kept, verified
from host.studies.workloads.calls import CallShape
from host.studies.workloads.cost import ENERGY_TARGET, Cost, Measured, OneCall
from host.studies.workloads.workload import Workload
from host.synthesis.request import as_measured
from host.verify.known_answers import require_consecutive_messages, sample_message
from protocol.errors import InputError
from protocol.link import Link

# The core that serves each of a workload's algorithms, as `find_core` finds it.
Team = dict[str, str]


class CallsJob(NamedTuple):
    """The calls to measure on one core."""

    core: str
    link: Link | None
    shapes: Sequence[CallShape]


def measure_workload(
    workload: Workload,
    cores: Sequence[str | Path] = (),
    links: Sequence[Link] = (),
    port: Place = SIMULATOR,
    run: Run | None = None,
    on_progress: OnProgress = silent,
    energy: bool = False,
) -> list[Cost]:
    """A cost for each of the `teams`, each link and each operation, in that order.

    With `energy`, each core is synthesised too, and its netlist gives each shape's energy.
    Each team's costs are stored in `run` as soon as they are known. Simulated boards run in
    processes, so a script needs an `if __name__ == "__main__"` guard.
    """
    or_default: Sequence[Link | None] = links or [None]
    chosen = [(team, link) for team in teams(workload, cores) for link in or_default]
    wanted = {(core, link): name for team, link in chosen for name, core in team.items()}
    as_run = {core: workload.on_cores([find_core(core)]) for core, _ in wanted}
    jobs = [
        CallsJob(core, link, as_run[core].shapes(name)) for (core, link), name in wanted.items()
    ]
    found: dict[tuple[str, Link | None], Measured] = {}
    costs: dict[int, list[Cost]] = {}

    def add(index: int, measured: Measured) -> None:
        found[jobs[index].core, jobs[index].link] = measured
        on_progress(len(found) / len(jobs), "Building and measuring")
        for number, (team, link) in enumerate(chosen):
            if number not in costs and all((core, link) in found for core in team.values()):
                members = [(found[core, link], as_run[core]) for core in team.values()]
                costs[number] = list(_costs(workload, members))
                if run:
                    for cost in costs[number]:
                        cost.save(run, number)

    measure_shapes(jobs, port, run, add, energy)
    return [cost for number in sorted(costs) for cost in costs[number]]


def teams(workload: Workload, cores: Sequence[str | Path]) -> list[Team]:
    """Cores for different algorithms work together, and two for one algorithm are compared.

    A core with several modes serves them all. `basic` cores serve the algorithms that are left.
    """
    found: list[Team] = [{}]
    for core in cores:
        # A manifest may list values of a parameter, each of which is a core with all the modes.
        designs: dict[object, Team] = defaultdict(dict)
        for spec in _modes(str(core)):
            if spec.algorithm.name in workload.algorithms:
                designs[spec.manifest, spec.architecture.name][spec.algorithm.name] = spec.reference
        if not designs:
            uses = ", ".join(workload.algorithms)
            raise InputError(f"{workload.name} uses {uses}, and {core} computes none of them.")
        for served in designs.values():
            if any(served.items() <= each.items() for each in found):
                continue
            team = next((each for each in found if not each.keys() & served.keys()), None)
            if team is None:
                found.append(served)
            else:
                team |= served
    return [
        {name: team.get(name) or find_core(name).reference for name in workload.algorithms}
        for team in found
    ]


def serves(workload: Workload, core: str | Path) -> bool:
    """Whether the core computes any of the workload's algorithms."""
    return any(spec.algorithm.name in workload.algorithms for spec in _modes(str(core)))


def measure_shapes(
    jobs: Sequence[CallsJob],
    place: Place,
    run: Run | None = None,
    on_measured: Callable[[int, Measured], object] = lambda index, measured: None,
    energy: bool = False,
) -> list[Measured]:
    """A wrong digest is stored in `run`."""

    def noted(index: int, measured: Measured) -> Measured:
        on_measured(index, measured)
        return measured

    def measure_on_board(index: int, checker: BoardChecker) -> Measured:
        return noted(index, _measure(checker, jobs[index], place, run, energy))

    if place == SIMULATOR:
        return [
            noted(*each) for each in enumerate(in_parallel(partial(_simulate, run, energy), jobs))
        ]
    cores = [(find_core(job.core), job.link) for job in jobs]
    task = repr(sorted({shape for job in jobs for shape in job.shapes}))
    with saying_what_is_kept(run):
        return in_turn(place, cores, measure_on_board, task)


def _simulate(run: Run | None, energy: bool, job: CallsJob) -> Measured:
    with Checker(job.core, link=job.link) as checker:
        return _measure(checker, job, SIMULATOR, run, energy)


def _measure(
    checker: Checker, job: CallsJob, place: Place, run: Run | None, energy: bool
) -> Measured:
    core, link, shapes = job
    asked = {"core": core, "link": link} | place_json(place)
    if energy:
        asked["energy"] = True
    with verified(checker, asked, run) as (request, origin):
        require_consecutive_messages(checker)
        algorithm, measured = checker.algorithm, {}
        lengths = [shape.lengths for shape in shapes]
        messages = (sample_message(bits).with_output(output) for bits, output in lengths)
        for shape, (each, row) in zip(shapes, checker.hash_in_a_row(messages, in_turn=True)):
            cycles = each.cycles._replace(total=round(row.total))
            squeezes = output_blocks(algorithm, each.output_bits) - 1
            measured[shape] = OneCall(cycles, each.padded_bits // algorithm.block_bits + squeezes)
        energies = _energies(checker, shapes) if energy else None
        return Measured(request, checker.setup, origin, measured, board_check(checker), energies)


def _energies(checker: Checker, shapes: Sequence[CallShape]) -> dict[CallShape, float]:
    # Imported here, since it brings NumPy.
    from host.synthesis.energy import call_energies

    netlist = as_measured(checker.spec, checker.setup.link, ENERGY_TARGET)
    found = call_energies(checker.spec, [each.lengths for each in shapes], netlist)
    return {each: found[each.lengths] for each in shapes}


def _costs(workload: Workload, team: Sequence[tuple[Measured, Workload]]) -> Iterable[Cost]:
    """Each core comes with the calls as it gets them."""
    if len({each.setup.link for each, _ in team}) > 1:
        raise InputError("These cores run on different links. Choose a wired one with --link.")
    for operation in workload.calls:
        every = (each.share(as_run.calls[operation]) for each, as_run in team)
        shares = [share for share in every if share.calls]
        yield Cost(workload.name, workload.checksum, workload.file, operation, shares)


def _modes(core: str) -> Iterable[CoreSpec]:
    for spec in find_cores(core):
        yield spec
        for variant in () if spec.user else spec.architecture.variants:
            yield find_core(f"{variant.name}:{spec.architecture.name}")
