"""What a manifest may say, and what it is told when it says something else."""

import hashlib
import re
from types import SimpleNamespace

import pytest

from boards.cores import find_core, find_cores
from crypto_fpga import catalog
from crypto_fpga.external.algorithm import load_algorithm
from crypto_fpga.model import model_digest
from host import InputError, Message

LISTS = "[parameters]\nIN = [8, 64]\nDELAY = [0, 2]\nOUT = 16"
STEPS = '[steps]\nblock = "send 4"\ndigest = "read 8"\n'


def test_lists_give_one_named_core_for_each_value_and_each_reference_finds_it(toy):
    specs = find_cores(toy("axis", "stream", LISTS))
    assert [spec.architecture.name for spec in specs] == [
        f"stream-IN_{bits}-DELAY_{delay}" for bits in (8, 64) for delay in (0, 2)
    ]
    again = find_core(specs[2].reference)
    assert again.name == specs[2].name
    assert again.user.manifest.parameters == {"IN": 64, "DELAY": 0, "OUT": 16}


def test_a_choice_narrows_the_cores_and_one_core_must_be_chosen(toy):
    path = toy("axis", "stream", LISTS)
    assert len(find_cores(f"{path}:in=64")) == 2
    assert find_core(f"{path.removesuffix('core.toml')}:DELAY=2, IN=8").name.endswith("8-DELAY_2")
    with pytest.raises(InputError, match=r"takes one core.*core.toml:IN=8,DELAY=0"):
        find_core(path)
    with pytest.raises(InputError, match="No core of the manifest is 'IN=9'"):
        find_cores(f"{path}:IN=9")


@pytest.mark.full
def test_each_listed_value_has_its_own_row(cli, toy):
    path = toy("axis", "stream", "parameters = { DELAY = [0, 1] }")
    rows = cli("latency", path, "--bits", 64, "--link", "ports", "--json").json
    assert {row["core"]: row["cycles"]["total"] for row in rows} == {
        "toy:stream-DELAY_0": 2 + 3 + 3,
        "toy:stream-DELAY_1": 4 + 3 + 3,
    }


@pytest.mark.parametrize(
    ("interface", "top", "lines", "said"),
    [
        ("axis", "stream", "parameters = { IN = [8, 8] }", "cores of one name"),
        ("axis", "stream", "parameters = { IN = [] }", "`IN` in [parameters] must be"),
        ("axis", "stream", f"parameters = {{ IN = {list(range(300))} }}", "the limit is 256"),
        ("axis", "stream", "modes = { sha256 = 1 }", "no value for the `algorithm`"),
        ("axis", "stream", 'modes = { "toy.py" = 1 }', "Nothing gets the value"),
        ("axis", "stream", 'header = "round3"', "only for the interface fifo"),
        ("axis", "stream", 'ports = { s_axis_tdat = "x" }', "Did you mean s_axis_tdata"),
        ("axis", "stream", 'ports = { s_axis_tdata = "in_tdata[32:1]" }', "`in_tdata[31:0]`"),
        ("axis", "stream", 'ports = { s_axis_tdata = "in_tdata[15:0]" }', "bit for each byte"),
        ("axis", "stream", 'ports = { start = "in_tlast", stop = "in_tlast" }', "two uses"),
        ("axis", "stream", 'ports = { start = "in_tready" }', "is an output of 1 bit: expected"),
        ("axis", "stream", 'ports = { start = "in_tkeep = 16" }', "does not fit 4 bits"),
        ("axis", "stream", "constants = { in_tlast = 0 }", "where a message ends"),
        ("fifo", "header", 'header = { length = "40:0" }', "outside the 32 bits"),
        ("fifo", "header", 'header = { length = "9:0", last = 9 }', "share a bit"),
        ("fifo", "header", 'header = { length = "9:0", mode = 10 }', "value in [modes]"),
        ("apb", "on_apb", "", "[steps] needs `block`"),
        ("apb", "on_apb", STEPS + 'start = "write CTRL 1"', "`CTRL` in `write CTRL 1`"),
        ("apb", "on_apb", STEPS + 'start = "poll 4"', "not of the form write REGISTER"),
        ("apb", "on_apb", STEPS + 'start = "read 4"', "`start` in [steps] must have no read"),
        ("apb", "on_apb", STEPS + 'start = "write 64 1"', "beyond the 6 bits of `paddr`"),
        ("apb", "on_apb", STEPS + 'first = "send 4"\nlast = "send 4"', "needs `only`"),
        ("wishbone", "on_apb", STEPS, "`stb` is missing"),
    ],
)
def test_mistake_is_named(toy, interface, top, lines, said):
    with pytest.raises(InputError, match=re.escape(said)):
        assert find_core(toy(interface, top, lines)).framing


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: f"```toml\n{text}```\n",
        lambda text: text.replace(" = ", "\N{NO-BREAK SPACE}= "),
        lambda text: text.replace("link", "\N{FULLWIDTH LATIN CAPITAL LETTER L}ink"),
    ],
)
def test_manifest_copied_from_a_page_reads_the_same(timed, saved):
    clean = find_core(str(timed.manifest)).user.manifest
    timed.manifest.write_text(saved(timed.manifest.read_text()), newline="")
    assert find_core(str(timed.manifest)).user.manifest == clean


@pytest.fixture
def own_sha224(example):
    """A user's algorithm that has a built-in name, and uses that name in its code."""
    core = example("link-sha1")
    (core.folder / "sha1.py").write_text(
        "import hashlib\n"
        "from crypto_fpga.external.algorithm import OwnAlgorithm\n"
        "class Mine(OwnAlgorithm):\n"
        "    name, block_bits, digest_bits = 'sha224', 512, 160\n"
        "    def reference(self, message, length_bits):\n"
        "        return hashlib.new(self.name, message).digest()[:20]\n"
        "ALGORITHMS = [Mine()]\n"
    )
    return core


def test_own_algorithm_with_a_built_in_name_works_and_never_passes_for_it(own_sha224):
    algorithm = find_core(str(own_sha224.manifest)).algorithm
    assert algorithm.name == "own-sha224"
    assert algorithm.vector_files[0] == own_sha224.folder / "vectors" / "sha224.rsp"
    assert model_digest(algorithm, Message.of(b"abc")) == hashlib.sha224(b"abc").digest()[:20]


def test_plug_in_with_a_built_in_name_still_serves_its_manifests(own_sha224, monkeypatch):
    module = SimpleNamespace(ALGORITHMS=[load_algorithm(own_sha224.folder / "sha1.py")])
    entry = SimpleNamespace(load=lambda: module, value="mine")
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: [entry])
    monkeypatch.setattr(catalog, "_plugged_in", catalog._plugged_in.__wrapped__)
    own_sha224.edit("core.toml", '"sha1.py"', '"sha224"')
    assert find_core(str(own_sha224.manifest)).algorithm.name == "own-sha224"
    assert find_core("sha224").algorithm.digest_bits == 224


def test_folder_with_a_newer_built_in_name_is_still_the_users_core(timed, monkeypatch):
    monkeypatch.chdir(timed.folder.parent)
    timed.folder.rename("sm3")
    assert find_core("sm3").user is not None
    assert find_core("sm3:basic").user is None


def test_folder_does_not_take_the_place_of_the_built_in_core(timed, monkeypatch):
    monkeypatch.chdir(timed.folder.parent)
    timed.folder.rename("sha256")
    assert find_core("sha256").user is None
    assert all(find_core(name).user for name in ("./sha256", "sha256/", "sha256/core.toml"))
