"""The notebooks run in a real kernel, and results show themselves there."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from host import Checker, InputError, dataframe, show
from host.leakage import Request, assess
from host.studies import Plan, study
from host.studies.workloads import find_workload, measure_workload
from host.synthesis import shipped

EXAMPLES = Path(__file__).parents[1] / "examples"
# What each lab must have shown. The last two synthesise and build a masked core.
LABS = [
    ("1-interface", "slowdown"),
    ("2-find-the-bug", "is in block 0, step 1, in `w`"),
    pytest.param("3-time-area-energy", "billions_of_hashes", marks=pytest.mark.full),
    pytest.param("4-leak-attack-mask", "disclosed by", marks=pytest.mark.full),
]


def test_every_lab_is_listed():
    assert len(list(EXAMPLES.glob("labs/*.ipynb"))) == len(LABS)


@pytest.mark.parametrize("name, expected", LABS)
def test_a_lab_runs(tmp_path, name, expected):
    labs = shutil.copytree(EXAMPLES, tmp_path / "examples") / "labs"
    notebook = nbformat.read(labs / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=1200, resources={"metadata": {"path": labs}}).execute()
    nbformat.write(notebook, tmp_path / "executed.ipynb")
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    assert not [each for each in outputs if each.get("name") == "stderr"]
    shown = [each.data for each in outputs if each.output_type == "execute_result"]
    page = "".join(each["text/html"] for each in shown)
    assert expected in page and "<table" in page and "<img" in page
    assert max(len(each["text/plain"]) for each in shown) < 1500


def measured():
    with Checker("sha256") as checker:
        return checker.hash(b"abc")


def energies():
    from host.synthesis.energy import measure_energy
    from host.synthesis.energy_result import EnergyRequest

    return measure_energy(["ascon-hash256"], EnergyRequest([64]))


@pytest.mark.parametrize(
    "measure, field",
    [
        (measured, "cycles.total"),
        (lambda: study(["sha256"], Plan([0, 512])), "cycles.total"),
        (lambda: shipped()[:3], "fmax_mhz"),
        (lambda: measure_workload(find_workload("ml-kem-512")), "cycles.total"),
        (lambda: assess("sha256", Request(200), workers=1), "max_t"),
        pytest.param(energies, "energy_nj", marks=pytest.mark.full),
    ],
)
def test_any_result_is_a_table_and_a_data_frame(measure, field):
    results = measure()
    assert "<td" in show(results)._repr_html_() and len(repr(show(results))) < 1000
    assert (dataframe(results)[field] > 0).all()


def test_a_table_by_its_name_and_what_is_no_result():
    found = study(["sha256"], Plan([0, 512]))
    assert len(dataframe(found, "measurements")) == 2
    with pytest.raises(InputError, match="It has: "):
        show(found, "nothing")
    with pytest.raises(InputError, match="no result"):
        dataframe([1])
