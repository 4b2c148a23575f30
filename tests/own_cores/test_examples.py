"""The template and the examples work as they are, and give the cycles that they state."""

import hashlib
from pathlib import Path

import pytest

from boards.cores import find_core
from host import Checker, InputError
from host.measurement import Scope
from host.synthesis.scopes import measure_scope
from tests.matrix import case

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = sorted(path.parent.name for path in EXAMPLES.glob("*/core.toml"))
WRAPPED = [name for name in NAMES if not name.startswith("link")]


def test_there_is_an_example_for_each_kind_of_interface_and_one_in_vhdl():
    specs = [find_core(str(EXAMPLES / name)) for name in NAMES]
    assert {spec.user.manifest.interface for spec in specs} == {
        "link",
        "block",
        "permutation",
        "fifo",
        "lwc",
        "axis",
        "apb",
    }
    assert any(spec.is_converted for spec in specs)


@pytest.mark.parametrize(
    ("name", "link"),
    [(name, "classic") for name in NAMES]
    + [
        pytest.param(name, link, marks=pytest.mark.full)
        for name in WRAPPED
        for link in ("two-cycle", "stream")
    ],
)
def test_example_passes_the_vectors_from_random_initial_values(cli, name, link):
    outcome = cli("verify", EXAMPLES / name / "core.toml", "--link", link, "--seed", 7, "--json")
    assert outcome.status == 0
    assert outcome.json["passed"] >= 50


# The toy cores of `test_interfaces.py` have the other interfaces.
@pytest.mark.parametrize(
    "name", [case(name in ("link-sha1", "permutation-ascon"), name) for name in NAMES]
)
def test_example_keeps_to_its_handshake_under_stalls(cli, name):
    assert cli("monitor", EXAMPLES / name, "--stalls", 0.5, "--seed", 3).status == 0


def test_new_core_passes_as_generated_and_is_never_overwritten(cli, tmp_path):
    assert cli("new-core", tmp_path / "mine").status == 0
    assert cli("verify", tmp_path / "mine" / "core.toml", "--json").json["passed"] == 50

    (tmp_path / "mine" / "my_core.v").write_text("my work")
    assert cli("new-core", tmp_path / "mine").status == 2
    assert (tmp_path / "mine" / "my_core.v").read_text() == "my work"


def test_link_core_without_busy_has_no_core_count_and_the_wrapper_adds_no_cycle():
    with Checker(EXAMPLES / "link-sha1" / "core.toml") as checker:
        measurement = checker.hash(bytes(100))
    assert measurement.digest == hashlib.sha1(bytes(100)).digest()
    assert measurement.cycles.core is None
    assert measurement.cycles.total == 3 * 64 + 2 * 81 + 3 * 10


def test_block_core_is_busy_from_start_until_ready():
    with Checker(EXAMPLES / "block-sha256" / "core.toml") as checker:
        cycles = checker.hash(bytes(100)).cycles
    assert cycles.core == 2 * 66
    assert cycles.total == cycles.input + cycles.core + cycles.output


def test_lwc_message_goes_in_several_segments_when_long():
    with Checker(EXAMPLES / "lwc-ascon" / "core.toml") as checker:
        measurement = checker.hash(bytes(range(251)) * 270)
    # The instruction, two headers and the message, at three cycles for two bytes.
    assert measurement.cycles.input == 3 * (4 + 2 * 4 + 251 * 270 + 2) // 2


@pytest.mark.parametrize(
    ("name", "scope", "cycles_per_block"),
    [
        ("block-sha256", Scope.FIFO, 66),
        pytest.param("block-sha256", Scope.CORE, 66, marks=pytest.mark.full),
        pytest.param("fifo-cubehash", Scope.FIFO, 8 + 16, marks=pytest.mark.full),
        pytest.param("permutation-ascon", Scope.CORE, 12, marks=pytest.mark.full),
        ("lwc-ascon", Scope.FIFO, 2 + 12),
        ("lwc-ascon", Scope.CORE, 2 + 12),
        ("link-sha1", Scope.LINK, 96 + 81),
    ],
)
def test_speed_in_a_scope(name, scope, cycles_per_block):
    speed = measure_scope(find_core(str(EXAMPLES / name)), scope)
    assert speed.cycles_per_block == cycles_per_block


def test_link_core_is_refused_without_its_link_or_on_another(cli):
    with pytest.raises(InputError, match="--scope link"):
        measure_scope(find_core(str(EXAMPLES / "link-sha1")), Scope.FIFO)
    outcome = cli("verify", EXAMPLES / "link-sha1", "--link", "stream")
    assert outcome.status == 2
    assert "--link classic" in outcome.err
