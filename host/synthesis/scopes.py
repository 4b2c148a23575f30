"""The scopes in which a core can be synthesised: verifying it there, and counting its cycles."""

from collections.abc import Sequence
from dataclasses import dataclass

from boards.benches.period import measure_period
from boards.benches.ports import PortBench
from boards.benches.streams import NO_PAUSES, Pauses
from boards.design_hash import cached_for_core
from boards.simulation.board import Simulation
from boards.tools.cache import cached_value, source_hash
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.message import Message, padding_refusal
from crypto_fpga.model import model_digest
from host.checker import Checker
from host.measurement import Scope
from host.results.lengths import USUAL_BITS
from host.verify import require_known_answers
from host.verify.diagnosis import Mismatch
from host.verify.known_answers import sample_message, shipped_vectors
from host.verify.repeat import Circumstances
from host.verify.selection import VectorSelection
from host.verify.vectors import Vector
from protocol.errors import InputError, WrongDigestError
from protocol.link import Link

# The slope is taken between messages of this many blocks and of twice as many. Twelve is a
# multiple of every short pattern in which lanes can take turns.
SLOPE_BLOCKS = 12
# Mostly for a cycle, but now and then for longer than a core takes over a block.
STALLS = Pauses(0.4, longest=100)


def scope_design(spec: CoreSpec, scope: Scope, link: Link = Link.CLASSIC) -> Design:
    """A core's Verilog in a scope. A warm cache finds it without running Migen."""
    return cached_for_core("design", spec, (scope, link), lambda: _emit(spec, scope, link))


def _emit(spec: CoreSpec, scope: Scope, link: Link) -> Design:
    from crypto_fpga.top.axis import axis_design
    from crypto_fpga.top.core import core_design
    from crypto_fpga.top.fifo import fifo_design
    from crypto_fpga.top.link import link_design
    from crypto_fpga.top.user import bare_design

    if is_bare(spec, scope):
        return bare_design(spec)
    match scope:
        case Scope.CORE:
            return core_design(spec)
        case Scope.FIFO:
            return fifo_design(spec)
        case Scope.AXIS:
            return axis_design(spec)
    return link_design(spec, link)


def is_bare(spec: CoreSpec, scope: Scope) -> bool:
    """A user's core with ports of its own gets none of our interfaces, but for the link."""
    return spec.user is not None and spec.user.is_bare and scope is not Scope.LINK


def driven_design(spec: CoreSpec, design: Design) -> Design:
    """What the port bench drives: a bare core is inside an adapter that takes no cycle."""
    from crypto_fpga.top.user import user_ports_design

    return user_ports_design(spec, design) if is_bare(spec, Scope.CORE) else design


def first_seed(spec: CoreSpec) -> int:
    """0 starts every register at zero, for a core whose manifest asks for that."""
    return int(spec.user is None or spec.user.promises.any_initial_state)


def pads(spec: CoreSpec, scope: Scope) -> bool:
    """Whether the design pads. A user's core never gets our padder."""
    return spec.pads or (scope is Scope.AXIS and spec.user is None)


@dataclass(frozen=True)
class ScopeCycles:
    """Cycles that were counted through a scope's interface.

    cycles_per_block : For each further block of a long message, with `streams` messages in
                       flight, averaged over all of them.
    single_cycles_per_block : With one message.
    latency_cycles   : For one message of `USUAL_BITS`, from the first word to the last.
    period_cycles    : From the first word of one such message to that of the next, when they are
                       offered without a pause. A link's counters do not see it.
    """

    streams: int
    cycles_per_block: float
    single_cycles_per_block: float
    latency_cycles: int
    period_cycles: float | None = None


def measure_scope(
    spec: CoreSpec, scope: Scope, link: Link = Link.CLASSIC, design: Design | None = None
) -> ScopeCycles:
    """Run the vectors through the scope's own Verilog, then time it. Cached.

    A caller that has the `scope_design` already may pass it.
    """
    built = design or scope_design(spec, scope, link)

    def measure() -> ScopeCycles:
        return _measure_link(spec, link) if scope is Scope.LINK else _measure_ports(spec, built)

    return cached_value("cycles", bench_key(spec, built), measure)


def bench_key(spec: CoreSpec, design: Design) -> object:
    """All that a run of the vectors depends on: the design, the vectors, and what drives it."""
    digests = [vector.digest for vector in shipped_vectors(spec.algorithm)[0].vectors]
    ours = source_hash("protocol", "crypto_fpga", "control_fpga", "boards", "host")
    return (
        design.content_hash,
        spec.algorithm.name,
        spec.algorithm.keying,
        spec.user and spec.user.cache_key,
        digests,
        ours,
    )


def runnable_vectors(spec: CoreSpec, whole_bytes: bool = False) -> list[Vector]:
    file = shipped_vectors(spec.algorithm)[0]
    selection = VectorSelection(spec, file, large=False)
    return [
        each
        for each in map(selection.fitted, file.vectors)
        if not (selection.skips_vector(each) or spec.refusal(each.message))
        and not (whole_bytes and each.message.bits % 8)
        and not (whole_bytes and padding_refusal(spec.algorithm, each.message))
    ]


def lane_count(bench: PortBench) -> int:
    return bench.spec.architecture.streams if bench.shape.is_numbered else 1


def run_vectors(bench: PortBench, vectors: Sequence[Vector], pauses: Pauses = NO_PAUSES) -> None:
    """Deal the vectors out, so that the lanes hold different messages of unequal lengths."""
    lanes = [vectors[lane :: lane_count(bench)] for lane in range(lane_count(bench))]
    done = [0] * len(lanes)
    for result in bench.results([[each.message for each in lane] for lane in lanes], pauses):
        lane, number = lanes[result.lane], done[result.lane]
        done[result.lane] += 1
        if result.digest != lane[number].digest:
            simulation = Simulation(seed=first_seed(bench.spec), stall_chance=pauses.chance)
            seen = Circumstances(simulation, [each.message for each in lane[:number]])
            place = f"On lane {result.lane} of {bench.top}"
            if pauses.chance:
                place += ", with stalls"
            raise wrong_digest(bench.spec, Link.PORTS, lane[number], result.digest, place, seen)


def wrong_digest(
    spec: CoreSpec, link: Link, vector: Vector, digest: bytes, place: str, seen: Circumstances
) -> WrongDigestError:
    mismatch = Mismatch(spec, link, vector.message, vector.digest, digest, seen=seen)
    return WrongDigestError(f"{place}: {mismatch.explain()}")


def _samples(spec: CoreSpec, bits: int, count: int = 1) -> list[Vector]:
    messages: list[Message] = [sample_message(bits, number) for number in range(count)]
    return [Vector(each, model_digest(spec.algorithm, each), 0) for each in messages]


def _measure_link(spec: CoreSpec, link: Link) -> ScopeCycles:
    lengths = [USUAL_BITS, *(n * SLOPE_BLOCKS * spec.algorithm.block_bits for n in (1, 2))]
    with Checker(spec, link=link) as checker:
        require_known_answers(checker)
        measured = list(checker.hash_many(sample_message(bits, 0) for bits in lengths))
    latency, short, long = (each.cycles.total for each in measured)
    slope = (long - short) / SLOPE_BLOCKS
    return ScopeCycles(1, slope, slope, latency)


def _measure_ports(spec: CoreSpec, design: Design) -> ScopeCycles:
    bench = PortBench(driven_design(spec, design), spec, seed=first_seed(spec))
    vectors = runnable_vectors(spec, bench.shape.whole_bytes)
    if not vectors:
        raise InputError(f"No vector of {spec.algorithm.name} can run on {design.top}.")
    run_vectors(bench, vectors)
    run_vectors(bench, vectors[::-1], STALLS)

    def slope(lanes: int) -> float:
        totals = []
        for blocks in (SLOPE_BLOCKS, 2 * SLOPE_BLOCKS):
            run_vectors(bench, _samples(spec, blocks * spec.algorithm.block_bits, lanes))
            totals.append(bench.cycles)
        return (totals[1] - totals[0]) / (SLOPE_BLOCKS * lanes)

    (sample,) = _samples(spec, USUAL_BITS)
    run_vectors(bench, [sample])
    short = bench.measure(sample.message)
    period = measure_period(bench, sample.message)
    for digest in period.digests - {sample.digest}:
        seen = Circumstances(Simulation(seed=first_seed(spec)), [sample.message])
        raise wrong_digest(spec, Link.PORTS, sample, digest, f"In a row on {bench.top}", seen)
    lanes = lane_count(bench)
    return ScopeCycles(lanes, slope(lanes), slope(1), short.total, period.total)
