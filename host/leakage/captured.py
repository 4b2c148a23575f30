"""The test on real traces: captured from a board as it hashes, or read from a file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from boards.cores import core_of
from boards.design_hash import revision
from crypto_fpga.catalog import CoreSpec
from host.leakage.assessment import Assessment, spans
from host.leakage.evidence import Evidence, Tally
from host.leakage.oscilloscope import HELD_TRACES, Capture, Oscilloscope, with_oscilloscope
from host.leakage.request import Request
from host.leakage.schedule import Schedule, batches
from host.leakage.statistics import Contrast
from host.leakage.trace_files import Columns, Write, reading
from host.leakage.trace_files.names import FIXED, TRACES
from host.on_board import Place
from host.results.context import OnProgress, silent
from protocol.errors import InputError
from protocol.link import Link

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

    def test(scope: Oscilloscope, write: Write | None) -> Assessment:
        def gather(number: int, write: Write | None) -> Evidence:
            tallies = _captured(scope, schedule, number, write)
            return Evidence.of(
                tallies,
                request.order,
                lambda n: on_progress(n / request.traces, "Capturing traces"),
            )

        first = gather(0, write)
        leaking = first.confirmed_by(gather(1, None).t) if first.suspects.size else []
        return first.assessment(
            leaking,
            first.emptiness,
            core=spec.name,
            reference=spec.reference,
            source=scope.source,
            design_hash=scope.checker.setup.design_hash,
            revision=revision(spec),
            request=request,
            notes=[
                f"{scope.note} No sample is left out, and the link carries every word unmasked.",
                *_flat_notes(first),
            ],
        )

    return with_oscilloscope(test, spec, capture, place, link, save, force)


def _captured(
    scope: Oscilloscope, schedule: Schedule, set_: int, write: Write | None
) -> Iterator[Tally]:
    for batch in batches(set_, schedule.request.traces):
        work = schedule.work(batch)
        columns = schedule.columns(work)
        for start in range(0, batch.size, HELD_TRACES):
            held = slice(start, start + HELD_TRACES)
            samples, cycles = scope.traces([each[held] for each in work.messages])
            if write:
                write({TRACES: samples, **{name: rows[held] for name, rows in columns.items()}})
            yield Tally.of(samples, work.is_fixed[held], cycles, schedule.request.order)
