"""Writing a report to files."""

import re
from pathlib import Path

from host.report import documents
from host.report.chart import Chart
from host.report.content import Report
from protocol.errors import InputError

# Each text format's suffix, and the form of the figures that are written beside it.
FORMATS = {
    "markdown": (".md", "svg"),
    "latex": (".tex", "pdf"),
    "html": (".html", None),
    "csv": (".csv", None),
    "json": (".json", None),
}
IMAGE_SUFFIXES = (".png", ".svg", ".pdf")


def render(report: Report, form: str, figure_name: documents.FigureName = None) -> str:
    if form == "markdown":
        return documents.markdown(report, figure_name)
    if form == "latex":
        return documents.latex(report, figure_name)
    whole = {"html": documents.html, "csv": documents.comma_separated, "json": documents.json_text}
    return whole[form](report)


def save(report: Report, path: Path) -> list[Path]:
    """Write the format that the suffix names, and return the files written.

    An image suffix gives the figures alone. A path without a suffix is a folder for every format.
    """
    suffix = path.suffix.lower()
    forms = {each: form for form, (each, _) in FORMATS.items()}
    if path.is_dir() or not suffix:
        return [file for each in forms for file in save(report, path / f"report{each}")]
    if suffix in IMAGE_SUFFIXES:
        if not report.charts:
            raise InputError("There is no figure to write. Save the tables as .md, .tex or .csv.")
        figures = {_beside(path, chart, suffix[1:]): chart for chart in report.charts}
        files = _images({path: report.charts[0]} if len(figures) == 1 else figures)
    elif suffix in forms:
        image_form = FORMATS[forms[suffix]][1] or ""
        files = _images({_beside(path, c, image_form): c for c in report.charts if image_form})
        text = render(report, forms[suffix], lambda chart: _beside(path, chart, image_form).name)
        files = {path: text.encode(), **files}
    else:
        known = ", ".join([*forms, *IMAGE_SUFFIXES])
        raise InputError(f"Cannot tell a format from {path.name}. End it in one of: {known}.")
    # All is drawn before anything is written, so an error leaves an earlier report whole.
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, content in files.items():
        file.write_bytes(content)
    return list(files)


def _beside(path: Path, chart: Chart, form: str) -> Path:
    """A name that LaTeX can include, whatever the document is called."""
    return path.with_name(re.sub(r"[^\w-]", "-", f"{path.stem}-{chart.name}") + f".{form}")


def _images(figures: dict[Path, Chart]) -> dict[Path, bytes]:
    if not figures:
        return {}
    from host.report.drawing import image

    return {path: image(chart, path.suffix[1:].lower()) for path, chart in figures.items()}
