"""The test on real traces: captured from a board as it hashes, or read from a file."""

import runpy
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boards.cores import core_of
from boards.design_hash import revision
from crypto_fpga.catalog import CoreSpec
from host.checker import Checker
from host.leakage.assessment import Assessment, spans
from host.leakage.evidence import Evidence, Tally
from host.leakage.request import Request
from host.leakage.schedule import Bytes, Schedule, batches
from host.leakage.statistics import Contrast
from host.leakage.trace_files import Columns, Write, reading, saving
from host.leakage.trace_files.names import FIXED, TRACES
from host.measurement import Measurement
from host.on_board import Place, Rig, in_turn
from host.results.context import OnProgress, silent
from host.verify import require_known_answers
from protocol.errors import BoardError, CheckerError, InputError
from protocol.link import Link

# Arms the scope, calls its argument once to have the core hash, and returns the samples.
Capture = Callable[[Callable[[], Measurement]], Any]

# Captures that are held before they are tallied and saved.
_HELD_TRACES = 16
# The moments of more would not fit in memory, so a file of longer traces is read several times.
_SAMPLES_IN_A_PASS = 1 << 20
# Half of the traces show a leak 0.7 times as high, give or take the noise.
_SHARE_IN_A_HALF = 0.5


def assess_file(path: str | Path, order: int = 1, on_progress: OnProgress = silent) -> Assessment:
    """Test all traces of a file. It has no second set, so both its halves must show a leak."""
    path, order = Path(path), Request(order=order).order
    with reading(path, [FIXED]) as file:
        starts = range(0, file.samples, _SAMPLES_IN_A_PASS)
    bands = [_Band(path, order, start, on_progress) for start in starts]
    whole = Evidence.joined([each.evidence for each in bands])
    halves = np.hstack([each.halves for each in bands])
    notes = ["A leak counts if each half of the traces shows it too, at half the threshold."]
    if bands[0].changes < whole.smaller_class / 4:
        notes += ["The classes are not interleaved, so any drift of the setup looks like a leak."]
    return whole.assessment(
        whole.confirmed_by(*halves, share=_SHARE_IN_A_HALF),
        whole.emptiness,
        core=path.name,
        reference=str(path.resolve()),
        source="file",
        notes=notes + _flat_notes(whole),
    )


class _Band:
    """One pass through a file, for its samples from `start` on.

    halves  : The t of each half of the traces.
    changes : Neighbours in the file that are of different classes.
    """

    def __init__(self, path: Path, order: int, start: int, on_progress: OnProgress):
        self.changes = 0
        self._halves: list[Contrast] = []
        with reading(path, [FIXED]) as file:
            tallies = self._tallies(file.chunks, order, slice(start, start + _SAMPLES_IN_A_PASS))
            share = min(_SAMPLES_IN_A_PASS, file.samples - start) / file.samples
            self.evidence = Evidence.of(
                tallies,
                order,
                lambda done: on_progress(
                    start / file.samples + share * done / file.traces, "Reading"
                ),
            )
        self.halves = np.array([each.t(order) for each in self._halves])
        self._halves.clear()

    def _tallies(self, chunks: Iterator[Columns], order: int, band: slice) -> Iterator[Tally]:
        fixed_before, random_before, last = 0, 0, False
        for chunk in chunks:
            samples, is_fixed = chunk[TRACES][:, band], chunk[FIXED]
            # The traces of each class go to the two halves in turn.
            fixed, random = fixed_before + is_fixed.cumsum(), random_before + (~is_fixed).cumsum()
            is_odd = np.where(is_fixed, fixed, random) % 2 == 1
            new = [
                Contrast.of(samples[rows], is_fixed[rows], max(order, 2))
                for rows in (is_odd, ~is_odd)
            ]
            self._halves = [old + each for old, each in zip(self._halves, new)] or new
            fixed_before, random_before = fixed[-1], random[-1]
            self.changes += int(np.diff(is_fixed, prepend=last).sum())
            last = is_fixed[-1]
            yield Tally(new[0] + new[1])


def _flat_notes(evidence: Evidence) -> list[str]:
    if evidence.emptiness or not (flat := evidence.flat):
        return []
    return [f"{len(flat)} samples hardly vary, as if clipped, and can hide a leak: {spans(flat)}."]


def assess_board(
    core: str | Path | CoreSpec,
    capture: Capture,
    place: Place,
    request: Request = Request(),  # noqa: B008
    link: Link | None = None,
    *,
    save: Path | None = None,
    force: bool = False,
    on_progress: OnProgress = silent,
) -> Assessment:
    """Send a board the messages that `assess` simulates, with a call of `capture` around each.

    `save` gets the first set. See `saving` for a run that ends early.
    """
    if request.nets or request.timed or request.noise or request.all_cycles or not request.masks:
        raise InputError(
            "--nets, --timed, --noise, --all-cycles and --no-masks are for simulated traces."
        )
    spec = core_of(core)
    schedule = Schedule(spec.algorithm, request)
    if isinstance(place, Rig):
        # A reply that an interrupted run has kept would come without a trace.
        place = replace(place, restart=True)

    def test(_: int, checker: Checker) -> Assessment:
        require_known_answers(checker)
        scope = Oscilloscope(checker, capture)

        def gather(number: int, write: Write | None) -> Evidence:
            tallies = _captured(scope, schedule, number, write)
            return Evidence.of(
                tallies,
                request.order,
                lambda n: on_progress(n / request.traces, "Capturing traces"),
            )

        first = gather(0, write)
        return first.assessment(
            first.confirmed_by(gather(1, None).t) if first.suspects.size else [],
            first.emptiness,
            core=spec.name,
            reference=spec.reference,
            source="board" if checker.setup.source == "board" else "simulated board",
            design_hash=checker.setup.design_hash,
            revision=revision(spec),
            request=request,
            notes=[
                f"Captured on {checker.setup.board}, with the {checker.setup.link} link. No sample "
                "is left out, and the link carries every word unmasked.",
                *_flat_notes(first),
            ],
        )

    with ExitStack() as stack:
        write = stack.enter_context(saving(save, force, keeps_part=True)) if save else None
        return in_turn(place, [(spec, link)], test, "leakage")[0]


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


def _captured(
    scope: "Oscilloscope", schedule: Schedule, set_: int, write: Write | None
) -> Iterator[Tally]:
    for batch in batches(set_, schedule.request.traces):
        work = schedule.work(batch)
        columns = schedule.columns(work)
        for start in range(0, batch.size, _HELD_TRACES):
            held = slice(start, start + _HELD_TRACES)
            samples, cycles = scope.traces([each[held] for each in work.messages])
            if write:
                write({TRACES: samples, **{name: rows[held] for name, rows in columns.items()}})
            yield Tally.of(samples, work.is_fixed[held], cycles, schedule.request.order)


class Oscilloscope:
    """A user's `capture` around each hash of a board."""

    def __init__(self, checker: Checker, capture: Capture):
        self.checker, self.capture = checker, capture
        self.width: int | None = None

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
