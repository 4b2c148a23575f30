"""Steps, the web page's summary and values, and LaTeX for a paper."""

import html
import re
import shutil
import subprocess
from itertools import pairwise

import pytest

from crypto_fpga.catalog import algorithms
from crypto_fpga.message import padded_bits
from host.report.drawing import picture
from host.report.hover import spot_at
from host.results.steps import Steps
from tests.report.made_up import add_synthesis, findings
from tests.report.reading import chart


@pytest.fixture
def two_cores(run):
    for core, cycles, luts in (("sha256:basic", 65, 2000), ('"><i>&:basic', 13, 4000)):
        findings(core, cycles).save(run)
        add_synthesis(run, core, luts=luts)


def test_latency_rises_where_padding_adds_a_block(run):
    findings("sha256:basic", lengths=[128, 1024]).save(run)
    [line] = chart("latency").panels[0].series

    assert line.steps.path(line.x, line.y) == [
        *((128, 209), (440, 209), (440, 370), (952, 370), (952, 531), (1024, 531))
    ]
    assert chart("latency", normalise=True).panels[0].series[0].steps is None


@pytest.mark.parametrize("name", algorithms())
def test_steps_follow_each_algorithms_padding(name):
    rule = algorithms()[name]
    steps = Steps.of(rule.block_bits, {}, rule)

    for bits in range(0, 3 * rule.block_bits, 8):
        assert steps.blocks(bits) * rule.block_bits == padded_bits(rule, bits)


def test_the_steps_of_an_unknown_algorithm_pass_through_its_measurements(run):
    findings("mine:basic", lengths=[0, 447, 448, 5000, 1 << 30]).save(run)
    [line] = chart("latency").panels[0].series
    path = line.steps.path(line.x, line.y)

    assert set(zip(line.x, line.y)) <= set(path) and len(path) < 5000
    assert all(x0 <= x1 and y0 <= y1 for (x0, y0), (x1, y1) in pairwise(path))


def test_the_page_opens_with_a_summary_and_has_its_values(cli, two_cores):
    page = cli("report", "--format", "html").out
    summary = html.unescape(page[page.index('id="summary"') : page.index("<nav>")])
    values = "\n".join(map(html.unescape, re.findall(r'data-values="([^"]*)"', page)))

    assert 'Fastest for 64 bytes: "><i>&, 2.660 µs' in summary.split("</li>")[0]
    assert 'the fastest of 2: "><i>&, 470 Mbit/s at 100.0 MHz' in summary
    assert "the smallest of 2: sha256, 2000 LUTs" in summary
    assert "sha256: 1024 bits, 5.31 µs" in values
    assert "sha256, Core: 195 cycles of 531" in values
    assert '"><i>&: 4000 LUTs, 469.7 Mbit/s' in values
    assert "<i>" not in page and "<script" not in page


def test_a_value_lies_where_it_is_drawn(two_cores):
    from io import BytesIO

    from matplotlib.colors import to_hex
    from matplotlib.image import imread

    data, _, spots = picture(chart("split"), "png", dpi=100)
    [core] = [each for each in spots if each.text.startswith("sha256, Core")]

    assert to_hex(imread(BytesIO(data))[round(100 * core.y), round(100 * core.x)]) == "#1f4a78"
    assert spot_at(spots, core.x, core.y) == core and spot_at(spots, 0, 0) is None


def test_fragments_are_labelled_after_their_files(cli, two_cores, tmp_path):
    cli("report", "--only", "performance", "--fragments", "--out", tmp_path / "speed.tex")
    cli("report", "--only", "throughput", "--fragments", "--out", tmp_path / "a b.tex")

    assert r"\label{tab:speed}" in (tmp_path / "speed.tex").read_text()
    assert "document" not in (tmp_path / "speed.tex").read_text()
    assert r"\label{tab:a-b-throughput}" in (tmp_path / "a-b-throughput.tex").read_text()
    assert r"\label{fig:a-b-throughput}" in (tmp_path / "a-b-throughput-figure.tex").read_text()
    assert r"\label{tab:terms}" in cli("report", "--only", "terms", "--fragments").out
    assert "Fragments are LaTeX" in cli("report", "--fragments", "--out", tmp_path / "a.md").err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_fragments_in_another_folder_compile_in_a_paper(cli, two_cores, tmp_path):
    parts = ("--only", "performance", "--only", "latency")
    assert cli("report", *parts, "--fragments", "--out", tmp_path / "tables").status == 0
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}Text."
        r"\input{tables/report-performance}\input{tables/report-latency-figure}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300).stdout

    assert b"Output written on paper.pdf" in log and b"Overfull" not in log
    labels = re.findall(r"newlabel\{(.*?)\}", (tmp_path / "paper.aux").read_text())
    assert sorted(labels) == ["fig:report-latency", "tab:report-performance"]
