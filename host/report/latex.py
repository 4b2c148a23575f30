"""A report as a LaTeX document, or as fragments for a paper. A user's text stays text."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator

from host.report.content import Report
from host.report.documents import SOURCES, TITLE, FigureName, body, headlines
from host.results.chart import Chart
from host.results.notes import without_advice
from host.results.table import Printed, Table

# Gives a part's label, without its `tab:` or `fig:`.
Label = Callable[[Table | Chart], str]

# A table with more columns spans both columns of a paper.
_NARROW_COLUMNS = 4
_WIDE_COLUMNS = 9
_HEADING_CHARACTERS, _CLOSE_HEADING_CHARACTERS = 11, 7
# A cell with longer text is folded.
_PROSE_CHARACTERS = 60
# LaTeX can shrink a table to the page's width only if it fits on one page.
_PAGE_LINES = 45
# A longer note goes below the caption, in small print.
_CAPTION_CHARACTERS = 600
_PICTURE_SIZE = r"width=\linewidth,height=0.75\textheight,keepaspectratio"
# A picture lies beside the file that includes it, which need not be where the paper is.
_BESIDE_THIS_FILE = r"\ifdefined\CurrentFilePath\graphicspath{{\CurrentFilePath/}}\fi"

_SPELLINGS = {
    **{each: "\\" + each for each in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"},
    # After `\\`, a bracket or a star would be read as its argument. Two hyphens would be a dash.
    **{"[": "{[}", "]": "{]}", "*": "{*}", "-": "-{}", '"': "''"},
    **{"µ": r"$\mu$", "×": r"$\times$", "·": r"$\cdot$", "²": r"$^2$", "…": r"\dots{}"},
}
_LETTERS = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ")


def document(report: Report, figure_name: FigureName = None) -> str:
    preamble = [
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=18mm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\extrafloats{400}",
        # Each float in a row counts twice towards TeX's limit for output without a page.
        r"\maxdeadcycles=2000",
        r"\sloppy",
        r"\begin{document}",
        rf"\section*{{{TITLE}}}",
    ]
    parts = _floats(report, figure_name, lambda part: part.name)
    answers = [rf"\noindent {_text(text)}\par\medskip" for _, text in headlines(report)]
    return "\n".join([*preamble, *answers, SOURCES, "", *parts, r"\end{document}", ""])


def fragments(
    report: Report, figure_name: FigureName = None, label: Label = lambda part: part.name
) -> str:
    """Floats to `\\input`."""
    floats = _floats(report, figure_name, label)
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *floats])


def _floats(report: Report, figure_name: FigureName, label: Label) -> Iterable[str]:
    return body(
        report,
        lambda table: _table(table, label(table)),
        lambda chart: _figure(chart, label(chart), figure_name) if figure_name else "",
    )


def _figure(chart: Chart, label: str, file_name: Callable[[Chart], str]) -> str:
    """A float for each page. Its file is that of `drawing.for_a_paper`."""
    from host.report.drawing import caption, pages

    floats = []
    for page in pages(chart):
        name = label + page.name.removeprefix(chart.name)
        title, note = f"{page.title.removesuffix('.')}.", caption(page)
        lines = [_BESIDE_THIS_FILE, rf"\includegraphics[{_PICTURE_SIZE}]{{{file_name(page)}}}"]
        if len(note) <= _CAPTION_CHARACTERS:
            lines.append(_caption(f"{title} {note}".strip(), "fig", name))
        else:
            lines += [_caption(title, "fig", name), _small_print(note)]
        floats.append(_float("figure*", lines))
    return "\n".join(floats)


def _table(table: Table, label: str) -> str:
    printed = table.printed()
    floats: list[str] = []
    for rows in _pages(printed.rows):
        if floats:
            caption = rf"\caption{{{_text(printed.title)} (continued)}}"
        else:
            caption = _caption(printed.title, "tab", label)
        lines = [caption, *_tabular(printed, rows), _small_print(without_advice(printed.note))]
        floats.append(
            _float("table*" if len(printed.headings) > _NARROW_COLUMNS else "table", lines)
        )
    return "\n".join(floats)


def _pages(rows: list[list[str]]) -> Iterator[list[list[str]]]:
    page: list[list[str]] = []
    used = 0
    for row in rows:
        lines = max(len(cell) // _PROSE_CHARACTERS + 1 for cell in row)
        if page and used + lines > _PAGE_LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    if page:
        yield page


def _tabular(printed: Printed, rows: list[list[str]]) -> list[str]:
    """A wide one is set closer, so that it has less to shrink."""
    is_wide = len(printed.headings) > _WIDE_COLUMNS
    sides = ["r" if numeric else "l" for numeric in printed.is_numeric]
    characters = _CLOSE_HEADING_CHARACTERS if is_wide else _HEADING_CHARACTERS
    headings = [_heading(text, side, characters) for text, side in zip(printed.headings, sides)]
    size = r"\small\setlength{\tabcolsep}{3pt}" if is_wide else r"\small"
    return [
        size + r"\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        r"\toprule",
        " & ".join(headings) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def _heading(text: str, side: str, characters: int) -> str:
    """In short lines, or the headings would make the table too wide to read."""
    lines = textwrap.wrap(text, characters, break_long_words=False)
    stacked = r"\\".join(map(_text, lines))
    if len(lines) < 2:
        return stacked
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _cell(text: str) -> str:
    if len(text) <= _PROSE_CHARACTERS:
        return _text(text)
    return rf"\parbox[t]{{9cm}}{{\raggedright {_text(text)}\strut}}"


def _small_print(note: str) -> str:
    return rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {_text(note)}}}"


def _caption(text: str, kind: str, label: str) -> str:
    return rf"\caption{{{_text(text)}}}\label{{{kind}:{plain_name(label)}}}"


def plain_name(name: str) -> str:
    """One that LaTeX takes for a label or a file."""
    return re.sub(r"[^\w-]", "-", name)


def _float(kind: str, lines: list[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}[!htbp]", r"\centering", *lines, rf"\end{{{kind}}}", ""])


def _text(text: str) -> str:
    """A character that pdfLaTeX has no glyph for is shown by its number."""

    def spell(each: str) -> str:
        known = each.isascii() or each in _LETTERS
        return _SPELLINGS.get(each, each if known else f"{{[}}U+{ord(each):04X}{{]}}")

    return re.sub(r"-\{\}(?!-)", "-", "".join(map(spell, text)))
