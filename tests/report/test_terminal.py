"""However wide and long a table is, the terminal shows each row's figures together."""

import pytest

from host.cli.output import PIPE_COLUMNS, print_table


def printed(capsys, rows, columns):
    headings = ["Core", *(f"At {n}" for n in range(columns))]
    cells = [
        [f"a-rather-long-name:row{row:02}", *(f"{row + 10}{n:03}" for n in range(columns))]
        for row in range(rows)
    ]
    print_table(headings, cells)
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= PIPE_COLUMNS
    return cells, lines


@pytest.mark.parametrize("columns", [3, 9, 12])
def test_a_row_keeps_its_figures_on_one_line(capsys, columns):
    cells, lines = printed(capsys, 30, columns)

    words = " ".join(" ".join(lines).split())
    assert all(" ".join(row) in words for row in cells)


@pytest.mark.parametrize("rows", [2, 30])
def test_a_very_wide_row_becomes_one_column(capsys, rows):
    cells, lines = printed(capsys, rows, 40)

    found = []
    for piece in "\n".join(lines).split("\n\n"):
        heading, _, *body = piece.splitlines()
        found += zip(heading.split()[1:], *(line.split()[2:] for line in body))
    assert found == [tuple(row) for row in cells]
