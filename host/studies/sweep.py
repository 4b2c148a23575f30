"""Running a plan on several cores and links."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from boards.cores import cores_of
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import output_bits
from host.checker import SIMULATOR, Checker
from host.on_board import BoardChecker, Place, Rig, in_turn
from host.parallel import in_parallel
from host.results.context import OnProgress, silent
from host.results.store import Json, Run
from host.studies.counting import board_check, place_json, saying_what_is_kept, verified
from host.studies.findings import Findings
from host.studies.plan import MAX_MEASUREMENTS, Plan
from host.studies.profile import measure_profile
from host.studies.traffic import measure_traffic
from host.verify.known_answers import require_consecutive_messages, sample_message
from protocol.errors import BoardError, InputError, ToolError
from protocol.link import Link


def study(
    cores: Sequence[str | Path],
    plan: Plan,
    links: Sequence[Link] = (),
    port: Place = SIMULATOR,
    run: Run | None = None,
    on_progress: OnProgress = silent,
) -> list[Findings]:
    """Findings for each core on each link, in that order. A wrong digest is an error.

    cores       : A manifest that describes several cores stands for them all.
    links       : By default `classic`, or on a board the one that is loaded.
    port        : With a `Rig`, each core is built and loaded in turn.
    run         : Where each piece is stored as soon as it is measured.
    on_progress : Called after each piece.

    Simulated boards run in processes, so a script needs an `if __name__ == "__main__"` guard.
    """
    specs = {spec.reference: spec for spec in cores_of(cores)}
    chosen: Sequence[Link | None] = links or [None]
    requests = [
        {"core": reference, "link": link} | place_json(port) | _output(spec, plan)
        for reference, spec in specs.items()
        for link in chosen
    ]
    for spec in specs.values():
        if spec.algorithm.partial_byte is None and any(bits % 8 for bits in plan.lengths):
            raise InputError(f"{spec.name} takes whole bytes: use multiples of 8 bits.")
    if port != SIMULATOR and not isinstance(port, Rig) and len(requests) > 1:
        raise InputError("A board runs one core on one link. Add --board to load each in turn.")
    if len(requests) * len(plan.lengths) > MAX_MEASUREMENTS:
        raise InputError(f"A study has at most {MAX_MEASUREMENTS} measurements. Split it up.")

    found: dict[int, Findings] = {}
    pieces, done = plan.pieces(), 0

    def add(index: int, piece: Findings) -> None:
        nonlocal done
        earlier = found.setdefault(index, piece)
        if earlier.setup != piece.setup:
            raise InputError(f"{piece.setup.core} was changed during the study. Start it again.")
        earlier.merge(piece)
        done += 1
        on_progress(done / len(pieces) / len(requests), "Building and measuring")

    def measure_on_board(index: int, checker: BoardChecker) -> None:
        _measure(checker, requests[index], pieces, run, partial(add, index))

    if port == SIMULATOR:
        # Piece by piece across the cores, so they are built at once and their plots grow together.
        jobs = [(request, piece) for piece in pieces for request in requests]
        for number, piece in enumerate(in_parallel(partial(_simulate, run), jobs)):
            add(number % len(requests), piece)
    else:
        turns = [(spec, link) for spec in specs.values() for link in chosen]
        with saying_what_is_kept(run):
            in_turn(port, turns, measure_on_board, task=repr(plan))
    return list(found.values())


def _output(spec: CoreSpec, plan: Plan) -> Json:
    """The part of a request that only an extendable output has. Others refuse another length."""
    bits = output_bits(spec.algorithm, sample_message(0).with_output(plan.output_bits))
    if bits != spec.algorithm.digest_bits and any(mix.hmac for mix in plan.mixes):
        raise InputError("An HMAC has a tag of the default length. Leave out --output-bits.")
    return {"output_bits": bits} if spec.algorithm.output_block_bits else {}


def _simulate(run: Run | None, job: tuple[Json, Plan]) -> Findings:
    request, piece = job
    found: list[Findings] = []
    with Checker(request["core"], link=request["link"]) as checker:
        _measure(checker, request, [piece], run, found.append)
    return found[0]


def _measure(
    checker: Checker,
    request: Json,
    pieces: Sequence[Plan],
    run: Run | None,
    on_piece: Callable[[Findings], object],
) -> None:
    """Store each piece and hand it on. So too the part of one that a real board had answered."""

    def keep(findings: Findings, simulate: bool = True) -> None:
        if check := board_check(checker, simulate):
            findings.board_checks = {run.id if run else 0: check}
        if run:
            findings.save(run)
        on_piece(findings)

    output = request.get("output_bits")
    with verified(checker, request, run) as (request, origin):
        if any(piece.mixes for piece in pieces):
            require_consecutive_messages(checker)
        profile = measure_profile(checker)
        for piece in pieces:
            findings = Findings(request, checker.setup, profile, origin=origin)
            messages = (sample_message(bits).with_output(output) for bits in piece.lengths)
            try:
                for each in checker.hash_many(messages):
                    findings.latencies[each.message_bits] = each
                for mix in piece.mixes:
                    findings.traffic[mix] = measure_traffic(checker, mix, output)
            except (BoardError, ToolError, KeyboardInterrupt) as error:
                if isinstance(checker, BoardChecker):
                    keep(findings, simulate=not isinstance(error, KeyboardInterrupt))
                raise
            keep(findings)
