"""Running a comparison: what is known is used, and the rest is measured side by side."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from boards.cores import find_core, find_cores, is_pattern
from boards.design_hash import revision
from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S, Status
from boards.tools.synthesis.step import yowasp
from boards.tools.synthesis.targets import find_target
from crypto_fpga.catalog import CoreSpec, manifest_and_choice
from crypto_fpga.message import Message, output_bits
from host.comparing import measuring
from host.comparing.answer import Answer
from host.comparing.entrants import Call, Entrant, entrant_of, hash_of, with_shares
from host.comparing.estimate import Estimate, in_order, work_s
from host.comparing.figures import Figures
from host.comparing.question import Question
from host.parallel import as_finished, worker_count
from host.results.context import RunContext
from host.results.entry import Selection
from host.results.inputs import UNSURE, Inputs
from host.results.store import Run
from host.synthesis import Synthesis, shipped
from protocol.errors import CheckerError, InputError

KIND = "comparison"


@dataclass(frozen=True)
class _Job:
    """An entrant, for a worker. `built` is a known synthesis of its very design."""

    modes: Sequence[str]
    shares: Sequence[tuple[str, ...]]
    built: Synthesis | None


def compare(
    cores: Sequence[str | Path],
    question: Question | None = None,
    context: RunContext | None = None,
    cpu_limit_s: float = DEFAULT_CPU_LIMIT_S,
) -> Answer:
    """The figures of each core. One that fails is named in the answer, and stops no other.

    context     : Has the run that keeps each core's figures, and the results that may be used.
    cpu_limit_s : Processor time for each run of a tool.

    Cores run in processes, so a script needs an `if __name__ == "__main__"` guard.
    """
    question, context = question or Question(), context or RunContext()
    known = context.known or Selection([])
    if not 0 < cpu_limit_s < float("inf") or (context.jobs is not None and context.jobs < 1):
        raise InputError("The time limit and the number of jobs must be above zero.")
    failures: dict[str, CheckerError] = {}
    entrants = with_shares(_entrants(cores, question, failures), question)
    rows: dict[str, list[Figures]] = {}
    # Equal circuits go to one worker, whose cache then has all that the second needs.
    circuits: dict[str, list[_Job]] = {}
    work: dict[str, float] = {}
    for number, entrant in enumerate(entrants):
        spec = entrant.spec
        context.progress(None, f"Reading {spec.name}, {number + 1} of {len(entrants)}")
        try:
            circuit = hash_of(spec, question)
            stored = _stored(entrant, question, circuit, known)
            if stored and not stored[0].reason:
                rows[spec.reference] = stored
                _keep(context.run, question, spec, stored)
                continue
            built = _known_synthesis(spec, question, circuit, known)
            if built and cpu_limit_s > DEFAULT_CPU_LIMIT_S and built.status is not Status.OK:
                built = None
            if not built:
                # Every flow checks its netlist with Yosys. Without it, verifying would be in vain.
                yowasp("yosys")
            work[circuit] = work_s(entrant, question, is_built=bool(built))
        except CheckerError as error:
            failures[spec.reference] = error
            continue
        job = _Job([each.reference for each in entrant.modes], entrant.shares, built)
        circuits.setdefault(circuit, []).append(job)

    def answer() -> Answer:
        names = [each.spec.reference for each in entrants]
        found = [(question.to_json(name), row) for name in names for row in rows.get(name, ())]
        return Answer.of(found, failures)

    workers = worker_count(context.jobs)
    order = in_order(work, workers)
    estimate = Estimate([work[each] for each in order], workers, context.progress)
    worker = _Worker(question, context.run, cpu_limit_s)
    for index, (found, spent_s) in as_finished(worker, [circuits[c] for c in order], workers):
        for reference, outcome in found.items():
            if isinstance(outcome, CheckerError):
                failures[reference] = outcome
            else:
                rows[reference] = outcome
        estimate.finish(index, spent_s, answer().fastest)
    return answer()


@dataclass(frozen=True)
class _Worker:
    question: Question
    run: Run | None
    cpu_limit_s: float

    def __call__(
        self, jobs: Sequence[_Job]
    ) -> tuple[dict[str, list[Figures] | CheckerError], float]:
        """Each core's figures or its error, and the seconds that they took."""
        found: dict[str, list[Figures] | CheckerError] = {}
        energies: dict[Hashable, dict[Call, float]] = {}
        started = time.monotonic()
        for job in jobs:
            try:
                found[job.modes[0]] = self._measure(job, energies)
            except CheckerError as error:
                found[job.modes[0]] = error
        return found, time.monotonic() - started

    def _measure(self, job: _Job, energies: dict[Hashable, dict[Call, float]]) -> list[Figures]:
        """`energies` has those of this circuit so far, which no cache keeps."""
        question, entrant = self.question, Entrant([*map(find_core, job.modes)], job.shares)
        spec, cycles = entrant.spec, measuring.counted(entrant, question)
        built = job.built or measuring.synthesised(entrant, question, self.cpu_limit_s)
        if entrant.stimulus not in energies:
            energy = measuring.energies(entrant, question, built, self.cpu_limit_s)
            energies[entrant.stimulus] = energy
        rows = measuring.figures(entrant, question, cycles, built, energies[entrant.stimulus])
        _keep(self.run, question, spec, rows)
        if self.run and not job.built:
            asked = question.netlist(spec).to_json(spec.reference)
            self.run.add("synthesis", asked, [built.to_json()])
        return rows


def _keep(run: Run | None, question: Question, spec: CoreSpec, rows: Sequence[Figures]) -> None:
    if run:
        run.add(KIND, question.to_json(spec.reference), [each.to_json() for each in rows])


def _entrants(
    cores: Sequence[str | Path], question: Question, failures: dict[str, CheckerError]
) -> list[Entrant]:
    """Each design once. A name that is mistyped is refused before any time is spent."""
    found: dict[frozenset[str], Entrant] = {}
    for name in map(str, cores):
        try:
            own = [each for spec in find_cores(name) if (each := entrant_of(spec, question))]
        except CheckerError as error:
            path = manifest_and_choice(name)[0]
            if is_pattern(name) or not (path and path.exists()):
                raise
            failures[name] = error
            continue
        if not own and question.calls:
            uses = ", ".join(sorted(question.algorithms))
            raise InputError(
                f"{question.calls.name} uses {uses}, and {name} computes none of them."
            )
        for each in own:
            found.setdefault(frozenset(mode.reference for mode in each.modes), each)
    if not cores:
        raise InputError("Name the cores to compare. `checker list` shows them.")
    algorithms = [each.spec.algorithm for each in found.values()]
    if algorithms and not any(each.output_block_bits for each in algorithms):
        output_bits(algorithms[0], Message.of(b"").with_output(question.output_bits))
    return list(found.values())


def _stored(entrant: Entrant, question: Question, circuit: str, known: Selection) -> list[Figures]:
    """All of its rows, or none."""
    spec, calls, tasks = entrant.spec, question.calls, entrant.tasks(question)
    inputs = Inputs.of(spec.reference)
    if inputs.files == UNSURE or inputs.is_key_withheld:
        return []
    if calls:
        subject: dict[str, object] = {"workload": calls.name, "checksum": calls.checksum}
    else:
        subject = {"message_bits": question.message_bits, "output_bits": question.output_of(spec)}
    subject |= {"target": question.target, "link": question.link, "design_hash": circuit}
    found = {
        (row.algorithms, row.operation): row
        for entry in known.known
        if isinstance(row := entry.result, Figures)
        and (entry.request["core"], entry.inputs) == (spec.reference, inputs)
        and all(getattr(row, name) == value for name, value in subject.items())
        and row.revision == revision(spec)
    }
    if not found.keys() >= tasks.keys():
        return []
    # With another choice of operations, other calls are left out.
    return [structs.replace(found[e], other_algorithms=question.left_out(e[0])) for e in tasks]


def _known_synthesis(
    spec: CoreSpec, question: Question, circuit: str, known: Selection
) -> Synthesis | None:
    """Energy needs the netlist itself, so only an FPGA's figures can be taken over."""
    netlist = question.netlist(spec)
    wanted = circuit, question.target, netlist.link
    # A stored flow may have been stopped by a short time limit, and a shipped one was not.
    finished = [each for each in known.consult(Synthesis) if each.status is Status.OK]
    every = [] if question.has_energy else [*shipped(), *finished]
    whole = find_target(question.target).method
    usable = [
        each
        for each in every
        if (each.design_hash, each.target, each.link) == wanted and each.method == whole
    ]
    return usable[-1] if usable else None
