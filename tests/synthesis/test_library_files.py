"""A cell library as it is shipped: compressed, in several files, and with cells not for logic."""

import bz2
import gzip
import lzma
import re

import pytest

from boards.power import library_files
from boards.power.liberty import Library
from boards.power.library_files import read_liberty
from boards.tools.synthesis.job import Job
from boards.tools.synthesis.targets import OSU018, find_target
from host.synthesis import Request
from protocol.errors import InputError
from tests.synthesis.designs import scrambler

WHOLE = OSU018.read_text()
HEADING, *CELLS = re.split(r"(?m)^(?=cell \()", WHOLE.rstrip().removesuffix("}"))
GATES = HEADING + "".join(each for each in CELLS if "DFF" not in each) + "}"
REGISTERS = HEADING + "".join(each for each in CELLS if "DFF" in each) + "}"


def saved(folder, *texts):
    paths = [folder / f"part{number}.lib" for number in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_text(text)
    return paths


def synthesised(liberty):
    outcome = find_target("asic180").run(Job(scrambler(8), liberty=liberty))
    assert outcome.fmax_mhz, outcome.reason
    return outcome.cells, outcome.area_ge, outcome.fmax_mhz


@pytest.mark.parametrize("suffix, module", [("gz", gzip), ("GZ", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_library_is_the_same_library(tmp_path, suffix, module):
    path = tmp_path / f"cells.lib.{suffix}"
    packed = module.compress(WHOLE.replace("\n", "\r\n").encode("utf-8-sig"))
    path.write_bytes(packed)
    assert read_liberty([path]) == WHOLE

    for damaged in (packed[:-100], packed[:50] + bytes(50) + packed[100:], WHOLE.encode()):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="Cannot read"):
            read_liberty([path])


def test_the_limit_is_on_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(library_files, "MAX_BYTES", len(WHOLE) - 1)
    (tmp_path / "cells.lib.gz").write_bytes(gzip.compress(WHOLE.encode()))

    with pytest.raises(InputError, match="more than"):
        read_liberty([tmp_path / "cells.lib.gz"])


def test_several_files_are_one_library_and_each_keeps_its_templates(tmp_path):
    # The same name stands for another template in each file.
    swapped = re.sub(
        "delay_template_(5x5|5x6)", lambda e: e[0][:-1] + "65"[e[1] == "5x6"], REGISTERS
    )
    paths = saved(tmp_path, GATES, swapped)
    request = Request("asic180", liberty=paths)

    assert synthesised(request.read_liberty()) == synthesised(None)
    assert Request.from_json(request.to_json("sha256")) == request


@pytest.mark.parametrize(
    "second, cause",
    [
        (GATES, "both have the cell AND2X1"),
        (REGISTERS.replace('"1ns"', '"1ps"'), "differ in time_unit"),
        (REGISTERS.replace("nom_voltage : 1.8", "nom_voltage : 1.6"), "differ in nom_voltage"),
        (REGISTERS[:-500], "not a whole Liberty library"),
    ],
    ids=["twice", "units", "corner", "cut off"],
)
def test_files_that_are_not_one_library_are_refused(tmp_path, second, cause):
    with pytest.raises(InputError, match=cause):
        read_liberty(saved(tmp_path, GATES, second))


@pytest.mark.parametrize("mark", ["dont_use : true", 'is_isolation_cell : "true"'])
def test_cells_that_are_not_for_logic_are_left_out(tmp_path, mark):
    marked = re.sub(r"cell \(XN?OR2X1\) \{", rf"\g<0> {mark};", WHOLE)
    marked = marked.replace("cell (NAND2X1) {", "cell (NAND2X1) { dont_use : false;")
    kept = Library(read_liberty(saved(tmp_path, marked))).cells

    assert Library(WHOLE).cells.keys() - kept.keys() == {"XOR2X1", "XNOR2X1"}
