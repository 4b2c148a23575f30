"""The one way in which commands, the API and the window work through cores on a real board."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

from crypto_fpga.catalog import CoreSpec
from host.on_board.comparison import BoardChecker
from host.on_board.rig import Place, Rig
from protocol.errors import BoardError, CheckerError, ToolError, WrongDigestError
from protocol.link import Link

Result = TypeVar("Result")
Cores = Sequence[tuple[CoreSpec, Link | None]]

_GO_ON = "Run the same command again to go on from here."


def in_turn(
    place: Place, cores: Cores, work: Callable[[int, BoardChecker], Result], task: str = ""
) -> list[Result]:
    """Call `work` with the index of each core and a checker that is connected to it.

    On a rig, each core is built and loaded first, and the next ones are built meanwhile. One that
    cannot be built is an error only after the others have had their turn. If the run is
    interrupted, the next with the same `task` gets the replies so far without asking the board.

    Builds run in processes, so a script needs an `if __name__ == "__main__"` guard.
    """
    if isinstance(place, Rig):
        return _on_rig(place, cores, work, task)
    results = []
    for index, (spec, link) in enumerate(cores):
        with BoardChecker(spec, place, link) as checker:
            results.append(work(index, checker))
    return results


def _on_rig(
    rig: Rig, cores: Cores, work: Callable[[int, BoardChecker], Result], task: str
) -> list[Result]:
    # Imported here, since they bring LiteX, and most commands never meet a rig.
    from host.on_board.journal import Journal
    from host.on_board.resuming import ResumingRunner
    from host.on_board.station import Station

    station = Station(rig)
    results: list[Result] = []
    journals: list[Journal] = []
    unbuilt: list[tuple[str, CheckerError]] = []
    with closing(station.builds(cores)) as builds:
        for index, (spec, link) in enumerate(cores):
            name = f"{spec.name} ({link})" if link else spec.name
            say = partial(_say, rig, f"[{index + 1}/{len(cores)}] {name}")
            say("building, unless it is in the cache; a new bitstream takes minutes")
            built = next(builds)
            if isinstance(built, CheckerError):
                say("not built")
                unbuilt.append((name, built))
                continue
            manifest = built.manifest
            design = spec.reference, manifest.design_hash, manifest.clock_hz
            journal = Journal((task, station.identity, design), spec.algorithm)
            journals.append(journal)
            if rig.restart:
                journal.discard()
            try:
                runner = ResumingRunner(journal, partial(station.connect, spec, built, say), say)
                with BoardChecker(spec, station.port, link, runner) as checker:
                    results.append(work(index, checker))
            except WrongDigestError:
                # The next run must ask the board, which may have been mended.
                journal.discard()
                raise
            except (BoardError, ToolError) as error:
                error.args = (f"{name}: {error}\n{_GO_ON}",)
                raise
            except KeyboardInterrupt:
                rig.say(f"Stopped. {_GO_ON}")
                raise
    for journal in journals:
        journal.discard()
    if unbuilt:
        lines = [f"{name} was not built: {error}" for name, error in unbuilt]
        _, first = unbuilt[0]
        first.args = ("\n".join(lines),)
        raise first
    return results


def _say(rig: Rig, turn: str, doing: str) -> None:
    rig.say(f"{turn}: {doing}")
