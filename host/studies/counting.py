"""What studies and workloads share: where they count, and what is kept when that goes wrong."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from boards.design_hash import revision
from host.checker import SIMULATOR, Checker
from host.on_board import BoardCheck, BoardChecker, Place, Rig
from host.results.rows import FAILURE
from host.results.store import Json, Run
from host.studies.rows import DesignOrigin
from host.verify import require_known_answers
from protocol.errors import BoardError, InputError, ToolError, WrongDigestError
from protocol.link import WIRED_LINKS


def place_json(place: Place) -> Json:
    """The part of a request that says where it ran."""
    if isinstance(place, Rig):
        return {"port": place.port or "", "rig": place.to_json()}
    return {"port": place}


def place_from(request: Json) -> Place:
    port: str = request["port"]
    return Rig(**request["rig"], port=port or None) if request.get("rig") else port


def board_check(checker: Checker, simulate: bool = True) -> BoardCheck | None:
    return checker.check(simulate) if isinstance(checker, BoardChecker) else None


@contextmanager
def saying_what_is_kept(run: Run | None) -> Iterator[None]:
    """Around work on a board, so that an error also says what the store has of it."""
    try:
        yield
    except (BoardError, ToolError) as error:
        if run:
            error.args = (f"{error}\n{_kept(run)}",)
        raise


def tool_versions(port: Place) -> dict[str, str]:
    """The tools that take part in a study, beyond those that every run records."""
    from boards.tools.verilator.build import verilator_version

    return {"verilator": verilator_version()} if port == SIMULATOR else {}


@contextmanager
def verified(
    checker: Checker, request: Json, run: Run | None
) -> Iterator[tuple[Json, DesignOrigin]]:
    """Once the core has passed its vectors: the request with its link filled in, and its origin.

    A wrong digest, then or later, is stored in `run` and so withdraws the design's results.
    """
    spec, setup = checker.spec, checker.setup
    at_the_ports = "core" if spec.user else "fifo"
    scope = "link" if setup.link in WIRED_LINKS else at_the_ports
    request, origin = request | {"link": setup.link}, DesignOrigin(revision(spec), spec.pads, scope)
    try:
        require_known_answers(checker)
        yield request, origin
    except InputError as error:
        raise InputError(f"{spec.name}: {error}") from None
    except WrongDigestError as error:
        if run:
            failure = vars(setup) | origin._asdict() | {"error": str(error)}
            run.add(FAILURE, request, [failure])
        raise


def _kept(run: Run) -> str:
    records = [each for each in run.store.records(run=run.id) if each.kind != FAILURE]
    if not records:
        return "No result had reached the store yet."
    kinds = Counter(each.kind for each in records)
    names = {"latency": "lengths", "throughput": "packet mixes", "workload": "operations"}
    counts = [f"{kinds[kind]} {name}" for kind, name in names.items() if kinds[kind]]
    cores = ", ".join(dict.fromkeys(each.result["core"] for each in records))
    return (
        f"Kept as run {run.id} in {run.store.path}: {', '.join(counts) or 'the cost of a block'} "
        f"of {cores}. `checker report --run {run.id}` shows them."
    )
