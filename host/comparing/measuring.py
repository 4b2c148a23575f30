"""One design's figures: its netlist, and the cycles and the energy of each shape of call."""

from collections.abc import Sequence

from boards.benches.period import measure_period
from boards.benches.ports import PortBench
from boards.design_hash import revision
from boards.tools.synthesis.job import Limits, Status
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message, output_bits
from crypto_fpga.model import model_digest
from host.checker import Checker
from host.comparing.entrants import Call, Entrant
from host.comparing.figures import Figures
from host.comparing.question import Question
from host.measurement import Scope
from host.synthesis import Request, Synthesis, synthesise
from host.synthesis.energy_result import CallBits
from host.synthesis.scopes import (
    driven_design,
    first_seed,
    measure_scope,
    pads,
    scope_design,
    wrong_digest,
)
from host.verify.known_answers import sample_message
from host.verify.repeat import Circumstances
from host.verify.vectors import Vector
from protocol.errors import InputError, ToolError
from protocol.link import Link


def synthesised(entrant: Entrant, question: Question, cpu_limit_s: float) -> Synthesis:
    """A core that is too large or too slow to route is a finding. A broken flow is an error."""
    netlist = question.netlist(entrant.spec)
    [built] = synthesise([entrant.spec], netlist, jobs=1, cpu_limit_s=cpu_limit_s)
    if built.status in (Status.TOOL_MISSING, Status.FAILED):
        raise ToolError(str(built.reason))
    return built


def counted(entrant: Entrant, question: Question) -> dict[Call, int]:
    """The cycles of one call of each shape, once its mode has passed the vectors."""
    cycles: dict[Call, int] = {}
    for spec, lengths in _lengths(entrant, question):
        found = _cycles(spec, question.netlist(spec), lengths, in_turn=bool(question.calls))
        cycles |= {(spec.algorithm.name, each): count for each, count in zip(lengths, found)}
    return cycles


def energies(
    entrant: Entrant, question: Question, built: Synthesis, cpu_limit_s: float
) -> dict[Call, float]:
    """The nanojoules of one call of each shape. An FPGA has none, nor a netlist without a clock."""
    if not (question.has_energy and built.fmax_mhz):
        return {}
    # Imported here, since it brings NumPy.
    from host.synthesis.energy import call_energies

    energy: dict[Call, float] = {}
    for mode, lengths in _lengths(entrant, question):
        found = call_energies(mode, lengths, question.netlist(mode), Limits(cpu_limit_s))
        energy |= {(mode.algorithm.name, each): nj for each, nj in found.items()}
    return energy


def figures(
    entrant: Entrant,
    question: Question,
    cycles: dict[Call, int],
    built: Synthesis,
    energy: dict[Call, float],
) -> list[Figures]:
    spec, calls = entrant.spec, question.calls
    return [
        Figures(
            core=spec.name,
            operation=operation,
            cycles=sum(cycles[call] * times for call, times in counts.items()),
            fmax_mhz=built.fmax_mhz,
            area=built.area,
            area_unit=built.area_unit,
            energy_nj=sum(energy[c] * times for c, times in counts.items()) if energy else None,
            message_bits=None if calls else question.message_bits,
            output_bits=None if calls else question.output_of(spec),
            workload=calls.name if calls else None,
            checksum=calls.checksum if calls else None,
            algorithms=share,
            other_algorithms=question.left_out(share),
            target=built.target,
            method=built.source,
            link=question.link.value,
            own_link=built.link,
            scope=built.scope,
            pads=pads(spec, Scope(built.scope)),
            design_hash=built.design_hash,
            revision=revision(spec),
            reason=built.reason and f"{built.status}. {built.reason}",
            tools=built.tools,
        )
        for (share, operation), counts in entrant.tasks(question).items()
    ]


def _lengths(entrant: Entrant, question: Question) -> list[tuple[CoreSpec, list[CallBits]]]:
    calls = dict.fromkeys(call for counts in entrant.tasks(question).values() for call in counts)
    return [
        (spec, lengths)
        for spec in entrant.modes
        if (lengths := [each for name, each in calls if name == spec.algorithm.name])
    ]


def _cycles(
    spec: CoreSpec, netlist: Request, lengths: Sequence[CallBits], in_turn: bool
) -> list[int]:
    """Counted on the Verilog that is synthesised. `in_turn`: until the core is ready again."""
    link = netlist.link or spec.default_link
    messages = [_message(spec, *each) for each in lengths]
    measure_scope(spec, netlist.scope, link)
    if netlist.scope is Scope.LINK:
        with Checker(spec, link=link) as checker:
            return [each.cycles.total for each in checker.hash_many(messages)]
    design = driven_design(spec, scope_design(spec, netlist.scope, link))
    bench = PortBench(design, spec, seed=first_seed(spec))

    def count(message: Message) -> int:
        if in_turn:
            total, _, digests = measure_period(bench, message, in_turn)
        else:
            alone = bench.measure(message)
            total, digests = alone.total, {alone.digest}
        vector = Vector(message, model_digest(spec.algorithm, message), 0)
        for digest in digests - {vector.digest}:
            raise wrong_digest(spec, Link.PORTS, vector, digest, "At its ports", Circumstances())
        return round(total)

    return [*map(count, messages)]


def _message(spec: CoreSpec, bits: int, output: int | None) -> Message:
    message = sample_message(bits).with_output(output)
    output_bits(spec.algorithm, message)
    if bits % 8 and not spec.algorithm.partial_byte:
        raise InputError(f"It takes whole bytes, and {bits} bits are not.")
    if reason := spec.refusal(message):
        raise InputError(f"It cannot take {bits} bits: {reason}")
    return message
