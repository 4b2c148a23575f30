"""A report as one HTML page that needs no other file and runs no script."""

import base64
from html import escape

from host.report.content import Report
from host.report.documents import SOURCES, TITLE, body, headlines
from host.results.chart import Chart
from host.results.table import Table, printable

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 84rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem; }
li { margin: .25rem 0; }
summary { cursor: pointer; }
.rows { overflow: auto; max-height: 44rem; width: fit-content; max-width: 100%; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .6rem; text-align: left; }
th { position: sticky; top: 0; background: #eceff2; vertical-align: bottom; }
tr:nth-child(even) td { background: #f7f8f9; }
.number { text-align: right; }
td { white-space: nowrap; }
#runs + div td { white-space: normal; }
.note { color: #555; font-size: 13px; max-width: 60rem; }
tr:hover td { background: #e3eef8; }
figure { position: relative; max-width: 60rem; margin: 2.2rem 0 0; }
img { display: block; width: 100%; }
figure b { position: absolute; transform: translate(-50%, -50%); border-radius: 3px; }
figure b:hover { outline: 2px solid #1a1a1a; z-index: 1; }
figure b:hover::after { content: attr(data-values); position: absolute; bottom: 130%; left: 0;
       width: max-content; max-width: 28rem; padding: .2rem .5rem; white-space: pre-line;
       font-size: 13px; font-weight: normal; color: white; background: #1a1a1a;
       pointer-events: none; }
figure b.right:hover::after { left: auto; right: 0; }
@media print { .rows { max-height: none; } nav { display: none; } }
"""


def web_page(report: Report) -> str:
    links = body(
        report,
        lambda each: f"<li>{_link(each.name, printable(each.title))}</li>",
        lambda each: f"<li>{_link(f'figure-{each.name}', f'Figure: {printable(each.title)}')}</li>",
    )
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{TITLE}</title>\n<style>{_STYLE}</style>\n<h1>{TITLE}</h1>"
    )
    items = [f"<li>{escape(text)} {_link(t.name, 'Table')}</li>" for t, text in headlines(report)]
    opening = ['<h2 id="summary">Summary</h2>', "<ul>", *items, "</ul>"] if items else []
    hint = " Point at a figure for its values." if report.charts else ""
    opening += [f'<p class="note">{SOURCES}{hint}</p>']
    opening += ["<nav><details><summary>Contents</summary><ul>", *links, "</ul></details></nav>"]
    return "\n".join([head, *opening, *body(report, _table, _figure), "</html>\n"])


def _link(target: str, text: str) -> str:
    return f'<a href="#{escape(target)}">{escape(text)}</a>'


def _table(table: Table) -> str:
    printed = table.printed()
    kinds = [' class="number"' if numeric else "" for numeric in printed.is_numeric]

    def row(tag: str, cells: list[str]) -> str:
        inner = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(kinds, cells))
        return f"<tr>{''.join(inner)}</tr>\n"

    rows = row("th", printed.headings) + "".join(row("td", each) for each in printed.rows)
    return (
        f'<h2 id="{escape(table.name)}">{escape(printed.title)}</h2>\n'
        f'<div class="rows"><table>\n{rows}</table></div>\n'
        f'<p class="note">{escape(printed.note)}</p>'
    )


def _figure(chart: Chart) -> str:
    """An unseen box lies over each value, and the style shows its text under the pointer."""
    from host.report.drawing import picture

    data, (width, height), spots = picture(chart, "svg")
    source = "data:image/svg+xml;base64," + base64.b64encode(data).decode()
    lines = [f'<img alt="{escape(chart.title)}" src="{source}">']
    for each in spots:
        place = f"left:{each.x / width:.2%};top:{each.y / height:.2%}"
        size = f"width:{each.width / width:.2%};height:{each.height / height:.2%}"
        side = ' class="right"' if each.x > width / 2 else ""
        lines.append(f'<b{side} style="{place};{size}" data-values="{escape(each.text)}"></b>')
    return "\n".join([f'<figure id="figure-{escape(chart.name)}">', *lines, "</figure>"])
