"""Writing a report to files."""

from collections.abc import Collection, Sequence
from pathlib import Path

from boards.tools.own_files import write_files
from host.report import documents, latex
from host.report.content import Report
from host.report.web_page import web_page
from host.results.chart import Chart
from host.results.table import Table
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


def render(
    report: Report, form: str, figure_name: documents.FigureName = None, fragments: bool = False
) -> str:
    if form == "markdown":
        return documents.markdown(report, figure_name)
    if form == "latex":
        return (latex.fragments if fragments else latex.document)(report, figure_name)
    whole = {"html": web_page, "csv": documents.comma_separated, "json": documents.json_text}
    return whole[form](report)


def save(
    report: Report,
    *paths: Path,
    replace: Collection[Path] | bool = False,
    keep: Sequence[Path] = (),
    fragments: bool = False,
) -> list[Path]:
    """Write the formats that the suffixes name, and return the files written.

    An image suffix gives the figures alone. A path without a suffix is a folder for every format.
    With `fragments`, LaTeX is written as files to `\\input`, and a folder gets only those.
    A user's file is replaced only if `replace` lists it or is true, and those in `keep` never are.
    All is drawn and checked first, so an error leaves an earlier report whole.
    """
    require_formats(paths)
    files: dict[Path, bytes] = {}
    for path in paths:
        if fragments and _is_folder(path):
            files |= _fragments(report, path / "report.tex")
        elif fragments and path.suffix.lower() == ".tex":
            files |= _fragments(report, path)
        else:
            files |= _files(report, path)
    for kept in filter(Path.exists, keep):
        if any(file.exists() and file.samefile(kept) for file in files):
            raise InputError(f"The report would overwrite {kept}. Name another file.")
    write_files(files, files if replace is True else replace or (), kind="report")
    return list(files)


def require_formats(paths: Sequence[Path], needs_latex: bool = False) -> None:
    suffixes = [*(suffix for suffix, _ in FORMATS.values()), *IMAGE_SUFFIXES]
    for path in paths:
        if not _is_folder(path) and path.suffix.lower() not in suffixes:
            known = ", ".join(suffixes)
            raise InputError(f"Cannot tell a format from {path.name}. End it in one of: {known}.")
    if needs_latex and not any(_is_folder(each) or each.suffix.lower() == ".tex" for each in paths):
        raise InputError("Fragments are LaTeX. Give --out a .tex file or a folder.")


def _files(report: Report, path: Path) -> dict[Path, bytes]:
    suffix = path.suffix.lower()
    forms = {each: form for form, (each, _) in FORMATS.items()}
    if _is_folder(path):
        return dict(
            item for each in forms for item in _files(report, path / f"report{each}").items()
        )
    if suffix in IMAGE_SUFFIXES:
        if not report.charts:
            raise InputError("There is no figure to write. Save the tables as .md, .tex or .csv.")
        figures = {_beside(path, chart, suffix[1:]): chart for chart in report.charts}
        files = _images({path: report.charts[0]} if len(figures) == 1 else figures)
    else:
        image_form = FORMATS[forms[suffix]][1] or ""
        if suffix == ".tex":
            files = _paper_figures(report, path)
        elif image_form:
            files = _images({_beside(path, each, image_form): each for each in report.charts})
        else:
            files = {}
        text = render(report, forms[suffix], lambda chart: _beside(path, chart, image_form).name)
        files = {path: text.encode(errors="backslashreplace"), **files}
    return files


def _is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


def _fragments(report: Report, path: Path) -> dict[Path, bytes]:
    """`path` has every part. If there are several, each is also in a file of its own."""
    alone = {_beside(path, each, "tex"): Report([each], []) for each in report.tables}
    for each in report.charts:
        # A table may have the same name.
        file = _beside(path, each, "tex")
        alone[file.with_stem(f"{file.stem}-figure")] = Report([], [each])

    def label(part: Table | Chart) -> str:
        return f"{path.stem}-{part.name}" if len(alone) > 1 else path.stem

    files = {
        file: latex.fragments(parts, lambda chart: _beside(path, chart, "pdf").name, label).encode()
        for file, parts in ({path: report} | (alone if len(alone) > 1 else {})).items()
    }
    return files | _paper_figures(report, path)


def _paper_figures(report: Report, path: Path) -> dict[Path, bytes]:
    if not report.charts:
        return {}
    from host.report.drawing import for_a_paper, pages

    every = (page for each in report.charts for page in pages(each))
    return {_beside(path, page, "pdf"): for_a_paper(page) for page in every}


def _beside(path: Path, part: Table | Chart, form: str) -> Path:
    """A name that LaTeX can include, whatever the document is called."""
    return path.with_name(latex.plain_name(f"{path.stem}-{part.name}") + f".{form}")


def _images(figures: dict[Path, Chart]) -> dict[Path, bytes]:
    if not figures:
        return {}
    from host.report.drawing import image

    return {path: image(chart, path.suffix[1:].lower()) for path, chart in figures.items()}
