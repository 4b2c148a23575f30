"""The work of the Board tab, and the watch on a board during any other tab's."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

from boards.cores import find_core
from host.checker import SIMULATOR, Checker
from host.doctor import examine
from host.driver.device import Device
from host.gui.requests import Picked
from host.gui.worker import Reporter
from host.measurement import Setup
from host.on_board import BoardChecker, Place, Rig, in_turn
from host.transports import attached_ports, open_transport
from host.transports.errors import PortBusyError
from host.verify import require_known_answers
from protocol.errors import BoardError
from protocol.link import Link


class Models(NamedTuple):
    """The names that `--board` takes."""

    names: list[str]


class Lost(NamedTuple):
    """The board on the chosen port does not answer."""


class Loaded(NamedTuple):
    """A core runs on the board, and has passed its known answers."""

    text: str
    counts_agree: bool


def watching(reporter: Reporter, port: str, task: Callable[..., object], *given: object) -> None:
    """Run a task. A wrong core or one that hangs fails it too, so ask whether the board is well."""
    try:
        task(reporter, *given)
    except PortBusyError:
        raise
    except BoardError:
        if port != SIMULATOR:
            try:
                reporter.send(_identify(port))
            except BoardError:
                reporter.send(Lost())
        raise


def find_boards(reporter: Reporter) -> None:
    reporter.send(attached_ports())
    # Imported here, since it brings LiteX.
    from boards.hardware import known_boards

    reporter.send(Models(list(known_boards())))


def connect(reporter: Reporter, choice: Picked) -> None:
    """Ask a board which core it runs. The simulated one is built around the chosen core."""
    if choice.port != SIMULATOR:
        reporter.send(_identify(choice.port))
        return
    reporter.progress(None, "Building the simulated board")
    with Checker(choice.core, link=choice.link) as checker:
        reporter.send(checker.setup)


def self_test(reporter: Reporter, choice: Picked) -> None:
    reporter.progress(None, "Testing")
    for finding in examine(choice.port):
        reporter.send(finding)
    # The simulated board is tested with a core of its own, whatever is chosen.
    if choice.port != SIMULATOR:
        connect(reporter, choice)


def build_and_load(reporter: Reporter, choice: Picked, rig: Rig) -> None:
    def confirm(index: int, checker: BoardChecker) -> None:
        require_known_answers(checker)
        check = checker.check()
        reporter.send(checker.setup)
        text = f"{checker.setup.core} is loaded, and passes its known answers. {check}"
        reporter.send(Loaded(text, check.equals_simulator is not False))

    core = find_core(choice.core), Link(choice.link) if choice.link else None
    in_turn(reporting(rig, reporter), [core], confirm, task="load")


def name_the_board(reporter: Reporter, port: str) -> None:
    """For work that does not itself say which core a real board runs."""
    if port != SIMULATOR:
        with suppress(BoardError):
            reporter.send(_identify(port))


def reporting(place: Place, reporter: Reporter) -> Place:
    """A rig that shows its steps in the window."""
    if isinstance(place, str):
        return place
    return replace(place, on_progress=lambda text: reporter.progress(None, text))


def _identify(port: str) -> Setup:
    with closing(open_transport(port)) as transport:
        device = Device(transport)
        board, found = device.info(), device.descriptor()
    algorithm = found.algorithms[0]
    return Setup(
        core=f"{algorithm}:{found.architecture}",
        algorithm=algorithm,
        link=found.link,
        design_hash=found.design_hash,
        board=board.name,
        clock_hz=board.clock_hz,
        source="simulated" if board.simulated else "board",
    )
