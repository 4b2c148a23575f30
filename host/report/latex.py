"""A report as a LaTeX document, or as fragments for a paper. A user's text stays text."""

import re
import textwrap
from collections.abc import Callable

from host.report.content import Report
from host.report.documents import SOURCES, TITLE, FigureName, body, headlines
from host.results.chart import Chart
from host.results.notes import without_advice
from host.results.table import Printed, Table

# Gives a part's label, without its `tab:` or `fig:`.
Label = Callable[[Table | Chart], str]

# A table with more columns spans both columns of a paper.
_NARROW_COLUMNS = 4
_HEADING_CHARACTERS = 11
# A column with longer text is folded.
_PROSE_CHARACTERS = 60
# LaTeX can shrink a table to the page's width only if it fits on one page.
_PAGE_ROWS = 45
# A longer note goes below the caption, in small print.
_CAPTION_CHARACTERS = 600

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
    def figure(chart: Chart) -> str:
        if not figure_name:
            return ""
        from host.report.drawing import pages

        return "\n".join(
            _float("figure", [_picture(figure_name(each)), _caption(each.title, "fig", each.name)])
            for each in pages(chart)
        )

    preamble = [
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=18mm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\extrafloats{400}",
        r"\begin{document}",
        rf"\section*{{{TITLE}}}",
    ]
    parts = body(report, lambda each: _table(each, each.name), figure)
    answers = [rf"\noindent {_text(text)}\par\medskip" for _, text in headlines(report)]
    return "\n".join([*preamble, *answers, SOURCES, "", *parts, r"\end{document}", ""])


def fragments(
    report: Report, figure_name: FigureName = None, label: Label = lambda part: part.name
) -> str:
    """Floats to `\\input`. A figure's file is that of `drawing.for_a_paper`."""

    def figure(chart: Chart) -> str:
        if not figure_name:
            return ""
        from host.report.drawing import caption, pages

        # The picture lies beside this file, which need not be where the paper is.
        folder = r"\ifdefined\CurrentFilePath\graphicspath{{\CurrentFilePath/}}\fi"
        floats = []
        for each in pages(chart):
            name = label(chart) + each.name.removeprefix(chart.name)
            title, note = f"{each.title.removesuffix('.')}.", caption(each)
            lines = [folder, _picture(figure_name(each))]
            if len(note) <= _CAPTION_CHARACTERS:
                lines.append(_caption(f"{title} {note}".strip(), "fig", name))
            else:
                lines += [_caption(title, "fig", name), _small_print(note)]
            floats.append(_float("figure*", lines))
        return "\n".join(floats)

    parts = body(report, lambda each: _table(each, label(each)), figure)
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *parts])


def _picture(file: str) -> str:
    return rf"\includegraphics[width=\linewidth,height=0.75\textheight,keepaspectratio]{{{file}}}"


def _table(table: Table, label: str) -> str:
    printed = table.printed()
    starts = range(0, len(printed.rows), _PAGE_ROWS)
    return "\n".join(_page(printed, start, label) for start in starts)


def _page(printed: Printed, start: int, label: str) -> str:
    def row(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    def heading(text: str, is_numeric: bool) -> str:
        """In short lines, or the headings would make the table too wide to read."""
        lines = textwrap.wrap(text, _HEADING_CHARACTERS, break_long_words=False)
        stacked = r"\\".join(map(_text, lines))
        side = "r" if is_numeric else "l"
        return (
            rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"
            if lines[1:]
            else stacked
        )

    def shape(column: int) -> str:
        if printed.is_numeric[column]:
            return "r"
        is_prose = any(len(each[column]) > _PROSE_CHARACTERS for each in printed.rows)
        return "p{9cm}" if is_prose else "l"

    shapes = [*map(shape, range(len(printed.headings)))]
    title = _text(printed.title)
    lines = [
        rf"\caption{{{title} (continued)}}" if start else _caption(printed.title, "tab", label),
        r"\small\smallskip\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(shapes)}}}",
        r"\toprule",
        row([*map(heading, printed.headings, printed.is_numeric)]),
        r"\midrule",
        *(row([*map(_text, each)]) for each in printed.rows[start : start + _PAGE_ROWS]),
        r"\bottomrule",
        r"\end{tabular}}",
        _small_print(without_advice(printed.note)),
    ]
    return _float("table*" if len(shapes) > _NARROW_COLUMNS else "table", lines)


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
