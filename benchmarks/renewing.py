"""What the commands that renew shipped figures share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Annotated, TypeVar

from typer import Option

from host.synthesis import Synthesis

Known = TypeVar("Known")
Rows = Sequence[Sequence[str]]

AllOption = Annotated[
    bool, Option("--all", help="Also those whose Verilog is unchanged, as for new tools.")
]
DocsOnlyOption = Annotated[bool, Option("--docs-only", help="Use the shipped figures as they are.")]


def is_chosen(key: str, patterns: Sequence[str] | None) -> bool:
    return not patterns or any(fnmatchcase(key, each) for each in patterns)


def portable(result: Synthesis) -> Synthesis:
    """Without what is of one machine, or too long to ship."""
    return replace(result, critical_path=[], folder=None, picture=None, runs=[])


def filled(page: str, tables: Mapping[str, Callable[[Known], Rows]], figures: Known) -> str:
    """Each table stands between `<!-- NAME -->` and `<!-- end -->`."""
    return re.sub(
        rf"<!-- ({'|'.join(tables)}) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{markdown(tables[found[1]](figures))}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


def markdown(rows: Rows) -> str:
    headings, *body = rows
    is_text = [
        column == 0 or heading in ("Note", "Against", "Version")
        for column, heading in enumerate(headings)
    ]
    rule = ["---" if text else "--:" for text in is_text]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *body))
