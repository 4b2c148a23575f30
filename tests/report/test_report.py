import csv
import html
import io
import re
import shutil
import subprocess
from itertools import combinations
from random import Random

import pytest

from host.report import Report, save
from host.report.placement import place_beside, spread
from host.results.store import Store
from host.results.table import Table, text
from tests.report.made_up import add_sweep, add_synthesis, findings
from tests.report.reading import chart, rows

AWKWARD = ["=1+1:a&b_c", "_x<script>:$\\frac{$", "[a]*|b|:`%#~^--漢"]

# A figure shows a box for the last of those characters.
pytestmark = pytest.mark.filterwarnings("ignore:Glyph 28450")


@pytest.fixture
def two_cores(run):
    findings("sha256:basic").save(run)
    findings("luffa256:basic", i_core=13).save(run)
    add_synthesis(run, "sha256:basic")
    add_synthesis(run, "luffa256:basic", luts=4000, fmax_mhz=200.0)


@pytest.fixture
def awkward(run):
    for number, core in enumerate(AWKWARD):
        findings(core, 10 + number).save(run)
        add_synthesis(run, core)


def test_table_2_has_the_papers_layout_and_marks_its_sources(cli, two_cores):
    out = cli("report", "--published", "--only", "performance").out

    assert "| Mbit/s | Core Mbit/s | Time, µs | Core time, µs | Fmax, MHz |" in out
    assert "Derived by formula: Cycles for one block, Mbit/s, Core Mbit/s, Time, Core time." in out
    ours = "| sha256 | 512 | 161 | 209 | 65 | 65 | 318 | 788 | 5.31 | 1.950 | 100.0 |"
    assert f"{ours} ecp5 routed Fmax (classic) | simulated |" in out
    paper = "| SHA-256 | 512 | 148 | 199 | 68 | 68 | 657 | 1431 | 2.61 | 1.074 | 190.0 |"
    assert f"{paper} Virtex-5 Fmax | published |" in out


def test_costs_are_ranked_within_one_target(cli, run, two_cores):
    add_synthesis(run, "sha256:basic", luts=10, target="ice40")
    add_synthesis(run, "luffa256:basic", luts=3000, fmax_mhz=200.0)
    ecp5 = rows(cli, "costs-ecp5")

    assert list(ecp5) == ["luffa256", "sha256"]
    assert ecp5["luffa256"]["throughput_per_area"] == pytest.approx(512 * 200 / 161 / 3000)
    assert list(rows(cli, "costs-ice40")) == ["sha256"]


def test_data_formats_mark_every_number(cli, run, two_cores):
    findings("sha256:basic", board="sasebo-gii").save(run)
    found = rows(cli, "performance", "--published")
    sheet = list(csv.DictReader(io.StringIO(cli("report", "--format", "csv").out)))

    assert found["sha256 (sasebo-gii)"]["source"] == "board"
    assert found["sha256 (sim)"]["source"] == "simulated"
    assert "latency_us" in found["sha256 (sim)"]["derived"].split()
    assert "i_core" not in found["sha256 (sim)"]["derived"].split()
    assert (found["SHA-256"]["source"], found["SHA-256"]["derived"]) == ("published", "")
    assert all(row["source"] for row in sheet if row["table"] != "runs")
    assert sum(row["table"] == "measurements" for row in sheet) == 15


def test_the_newest_design_replaces_the_older_and_lengths_add_up(cli, run):
    findings("a:b", lengths=[8], design="old").save(run)
    findings("a:b", i_core=20, lengths=[16], design="new").save(run)
    findings("a:b", i_core=20, lengths=[24], design="new").save(Store().start_run("later"))

    def measured(*options):
        return [
            row["message_bits"] for row in cli("report", "--json", *options).json["measurements"]
        ]

    assert measured() == [16, 24]
    assert measured("--run", 2) == [24]


def test_a_wrong_digest_withdraws_the_designs_results(cli, two_cores):
    later, luffa = Store().start_run("fails"), findings("luffa256:basic")
    later.add("failure", luffa.request, [vars(luffa.setup)])
    # A piece that ran beside the failing one may be stored after it.
    luffa.save(later)

    assert "luffa" not in cli("report", "--json").out


def test_cores_can_be_chosen(cli, two_cores):
    assert list(rows(cli, "performance", "SHA-256")) == ["sha256"]
    assert "no results of jh256" in cli("report", "jh256").err
    assert "It has: ranking, performance" in cli("report", "--only", "nothing").err


def test_figures_show_the_interface_and_the_core_alone(two_cores):
    with_link, alone, paper, _ = chart("latency", published=True).panels
    area = chart("area-ecp5").panels

    assert (with_link.series[1].y[-1], alone.series[1].y[-1]) == (5.31, 1.95)
    assert paper.series[0].y[-1] == pytest.approx(2.605, abs=0.001)
    assert [(p.series[1].x, p.series[1].y) for p in area] == [
        ([2000], [512 * 100 / 161]),
        ([2000], [512 * 100 / 65]),
    ]
    assert [sum(bar) for bar in zip(*(s.x for s in chart("split").panels[0].series))] == [375, 531]


def test_figures_can_be_relative_to_sha256(cli, two_cores):
    luffa, sha256 = chart("area-ecp5", normalise=True).panels[1].series

    assert (sha256.x, sha256.y) == ([1], [1])
    assert (luffa.x, luffa.y) == ([2], [pytest.approx(2 * 65 / 13)])
    assert set(chart("latency", normalise=True).panels[0].series[1].y) == {1}
    assert "needs results of SHA-256" in cli("report", "luffa256", "--normalise").err


def test_names_stay_text_in_html(cli, awkward):
    page = cli("report", "--format", "html").out

    assert "<script" not in page and "<x>" not in page
    assert set(AWKWARD) <= set(map(html.unescape, re.findall(r"<td>(.*?)</td>", page)))
    sources = re.findall(r'(?:src|href)="([^"]{1,5})', page)
    assert sources.count("data:") == 4 and all(
        each[0] == "#" or each == "data:" for each in sources
    )


def test_names_stay_text_in_markdown_csv_and_json(cli, awkward):
    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(cli("report").out)
    sheet = csv.DictReader(io.StringIO(cli("report", "--format", "csv").out))

    assert set(AWKWARD) <= set(map(html.unescape, re.findall(r"<td[^>]*>([^<]*)</td>", page)))
    assert {row["core"] for row in sheet} == {"", "'" + AWKWARD[0], *AWKWARD[1:]}
    assert set(rows(cli, "performance")) == set(AWKWARD)


def test_names_stay_text_in_latex(cli, awkward):
    source = cli("report", "--format", "latex").out

    assert r"=1+1:a\&b\_c" in source
    assert r"\_x\textless{}script\textgreater{}:\$\textbackslash{}frac\{\$" in source


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(cli, awkward, run, tmp_path):
    findings("sha256:basic", lengths=range(100)).save(run)
    assert cli("report", "--published", "--out", tmp_path / "my 100% paper.tex").status == 0
    (tmp_path / "my 100% paper.tex").rename(tmp_path / "paper.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300).stdout

    assert b"Output written on paper.pdf" in log
    assert b"Overfull" not in log and b"too large" not in log


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_report_of_many_pages_and_long_commands_compiles(tmp_path):
    rows = [{"command": "checker latency " + "sha256:best-link " * 30}] * 12
    tables = [Table(f"t{n}", "Runs", [text("command")], rows) for n in range(60)]
    save(Report(tables, []), tmp_path / "paper.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300).stdout

    assert b"Output written on paper.pdf" in log and b"too large" not in log


def test_files_are_named_by_their_suffix(cli, two_cores, tmp_path):
    assert cli("report", "--only", "split", "--out", tmp_path / "one.png").status == 0
    assert (
        cli("report", "--only", "split", "--only", "terms", "--out", tmp_path / "all").status == 0
    )

    assert (tmp_path / "one.png").read_bytes().startswith(b"\x89PNG")
    assert sorted(path.name for path in (tmp_path / "all").iterdir()) == [
        *("report-split.pdf", "report-split.svg", "report.csv", "report.html"),
        *("report.json", "report.md", "report.tex"),
    ]
    assert "(report-split.svg)" in (tmp_path / "all/report.md").read_text()
    assert "Cannot tell a format" in cli("report", "--out", tmp_path / "x.docx").err
    assert "would overwrite" in cli("report", "--out", Store().path).err


def test_a_long_sweep_is_cut_in_print_and_whole_in_data(cli, run):
    add_sweep(run, 2000)

    assert "first 300 of 2000 rows" in cli("report").out
    assert len(cli("report", "--json").json["measurements"]) == 2000


def test_an_empty_store_says_so_and_stays_absent(cli):
    assert (cli("report").status, Store().path.exists()) == (2, False)
    assert len(cli("report", "--only", "literature", "--json").json["literature"]) > 100


@pytest.mark.parametrize("seed", range(5))
def test_fifteen_labels_never_cover_each_other(seed):
    chance = Random(seed)
    heights = [chance.betavariate(9, 3) for _ in range(15)]
    levels = [level for _, level in sorted(zip(heights, spread(heights, 0.06)))]
    points = [(chance.gauss(1.8, 0.5), chance.gauss(1.5, 0.5)) for _ in range(15)]
    boxes = place_beside(points, [(0.7, 0.13)] * 15, (3.6, 3.1))

    assert levels[0] > 0 and levels[-1] < 1
    assert all(upper - lower > 0.0599 for lower, upper in zip(levels, levels[1:]))
    assert all(one.overlap(other) < 1e-5 for one, other in combinations(boxes, 2))


def test_a_design_that_was_not_placed_leaves_the_others_compared_by_slices(cli, run):
    add_synthesis(run, "few-slices:basic", luts=2000, slices=600)
    add_synthesis(run, "few-luts:basic", luts=1000, slices=900)
    add_synthesis(run, "mapped:basic", luts=3000, fmax_mhz=None)

    assert "smallest of 2, without 1 not placed: few-slices, 600 slices" in cli("report").out
