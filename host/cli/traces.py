"""What `checker leakage` and `checker attack` share: where traces come from, and the plot."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from host.cli.options import require_apart
from host.on_board import Place
from protocol.errors import InputError
from protocol.link import Link

if TYPE_CHECKING:
    from host.leakage.oscilloscope import Capture
    from host.results.chart import Chart

MasksOption = Annotated[bool, Option(help="Without, a masked core's random bits are zeros.")]
PlotOption = Annotated[
    Path | None, Option(metavar="FILE", help="Draw the result, as .png, .svg or .pdf.")
]
SaveOption = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write traces, messages and digests, as .npz, .h5 or .trs."),
]
CaptureOption = Annotated[
    Path | None, Option(metavar="FILE", help="On a board: Python with a function `capture`.")
]
CaptureLinkOption = Annotated[Link | None, Option(case_sensitive=False, help="With --capture.")]


def check_outputs(plot: Path | None, save: Path | None, force: bool, *inputs: Path | None) -> None:
    """Before the work, which may take hours."""
    given = [each for each in inputs if each]
    if save:
        require_apart(save, given)
    if plot:
        from boards.tools.own_files import require_free
        from host.report.files import IMAGE_SUFFIXES

        if plot.suffix.lower() not in IMAGE_SUFFIXES:
            raise InputError(f"End the plot's name in one of: {', '.join(IMAGE_SUFFIXES)}.")
        require_apart(plot, given)
        require_free(plot, "report", force)


def capture_function(capture: Path | None, place: Place, link: Link | None) -> Capture | None:
    """The user's function, which a board or a link needs."""
    if capture:
        from host.leakage.oscilloscope import load_capture

        return load_capture(capture)
    if place != "sim" or link not in (None, Link.PORTS):
        raise InputError("A board or a link needs --capture, to record the traces.")
    return None


def draw(chart: Chart, plot: Path, force: bool) -> None:
    from host.report.content import Report
    from host.report.files import save

    save(Report([], [chart]), plot, replace=force)
