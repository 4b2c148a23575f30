"""Capturing traces with a user's function, while a board hashes."""

import runpy
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from crypto_fpga.catalog import CoreSpec
from host.checker import Checker
from host.leakage.schedule import Bytes
from host.leakage.trace_files import Write, saving
from host.measurement import Measurement
from host.on_board import Place, Rig, in_turn
from host.verify import require_known_answers
from protocol.errors import BoardError, CheckerError, InputError
from protocol.link import Link

# Arms the scope, calls its argument once to have the core hash, and returns the samples.
Capture = Callable[[Callable[[], Measurement]], Any]
Result = TypeVar("Result")

# Captures that are held before they are used and saved.
HELD_TRACES = 16


def load_capture(path: Path) -> Capture:
    """Run a user's file, and return its function `capture`."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. It must define the function `capture`.")
    try:
        capture = runpy.run_path(str(path)).get("capture")
    except Exception as error:
        raise InputError(f"{path} fails: {type(error).__name__}: {error}") from error
    if not callable(capture):
        raise InputError(f"{path} defines no function `capture`. docs/leakage.md shows one.")
    found: Capture = capture
    return found


class Oscilloscope:
    """A user's `capture` around each hash of a board."""

    def __init__(self, checker: Checker, capture: Capture):
        self.checker, self.capture = checker, capture
        self.width: int | None = None

    @property
    def source(self) -> Literal["board", "simulated board"]:
        return "board" if self.checker.setup.source == "board" else "simulated board"

    @property
    def note(self) -> str:
        return f"Captured on {self.checker.setup.board}, with the {self.checker.setup.link} link."

    def traces(self, messages: Sequence[Bytes]) -> tuple[NDArray[Any], NDArray[Any]]:
        """A row of samples for each trace, and its cycles.

        `messages` has an array for each hash of a trace, such as the inner and outer of an HMAC.
        """
        traces = [[self._one(each.tobytes()) for each in hashes] for hashes in zip(*messages)]
        samples = np.array([np.concatenate([part for part, _ in trace]) for trace in traces])
        return samples, np.array([sum(count for _, count in trace) for trace in traces])

    def _one(self, message: bytes) -> tuple[NDArray[Any], int]:
        measured: list[Measurement] = []

        def run() -> Measurement:
            measured.append(self.checker.hash(message))
            return measured[-1]

        try:
            # A copy, since a scope's driver may fill the same buffer again.
            samples = np.array(self.capture(run), np.float32)
        except CheckerError:
            raise
        except Exception as error:
            raise BoardError(f"`capture` fails: {type(error).__name__}: {error}") from error
        if len(measured) != 1:
            raise InputError(f"`capture` must call its argument once, not {len(measured)} times.")
        if samples.ndim != 1 or not samples.size or not np.isfinite(samples).all():
            raise BoardError("`capture` must return one trace: a row of finite numbers.")
        self.width = self.width or len(samples)
        if len(samples) != self.width:
            raise BoardError(f"`capture` returned {self.width} samples, and then {len(samples)}.")
        return samples, measured[0].cycles.total


def with_oscilloscope(
    work: Callable[[Oscilloscope, Write | None], Result],
    spec: CoreSpec,
    capture: Capture,
    place: Place,
    link: Link | None,
    save: Path | None,
    force: bool,
) -> Result:
    """Call `work` once the board has passed its known answers, with a writer for the file `save`.

    See `saving` for a run that ends early.
    """
    if isinstance(place, Rig):
        # A reply that an interrupted run has kept would come without a trace.
        place = replace(place, restart=True)
    with saving(Path(save), force, keeps_part=True) if save else nullcontext() as write:

        def turn(_: int, checker: Checker) -> Result:
            require_known_answers(checker)
            return work(Oscilloscope(checker, capture), write)

        [result] = in_turn(place, [(spec, link)], turn, "capture")
    return result
