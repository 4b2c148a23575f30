"""`checker new-core --from`, on the examples with their manifests taken away."""

import shutil
import sys
import tomllib
from itertools import count
from pathlib import Path
from random import Random

import pytest

from boards.hdl.reader import read_sources
from boards.tools.budget import Budget
from boards.tools.run import run_tool
from crypto_fpga.external.manifest_file import read_manifest
from host.new_core.describe import describe
from host.new_core.drafting import drafts
from host.new_core.narrowing import narrowed
from host.new_core.project_files import read_inputs
from host.new_core.spare_inputs import is_random
from host.new_core.trials import Search
from host.new_core.wishes import Wishes

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """Copies an example's sources into the current folder's `rtl`."""
    monkeypatch.chdir(tmp_path)

    def copy(name):
        ignored = shutil.ignore_patterns("core.toml")
        return shutil.copytree(EXAMPLES / name, Path("rtl"), ignore=ignored)

    return copy


def written(path="core.toml"):
    return tomllib.loads(Path(path).read_text())


def test_folder_with_a_test_bench_and_odd_names_gets_a_manifest_that_verifies(cli, bare):
    bare("block-sha256")
    Path("rtl/bench.v").write_text("module bench; engine e (); initial $finish; endmodule")
    Path("rtl/engine.v").write_text("""
        module engine (input i_clock, i_reset_n, i_go, i_scan, input [511:0] i_chunk,
                       output o_rdy, output [255:0] o_hash);
          wire [255:0] digest;
          sha256_block inner (.clk(i_clock), .reset(!i_reset_n || i_scan), .start(i_go),
                              .message(i_chunk), .ready(o_rdy), .digest(digest));
          genvar i;
          for (i = 0; i < 32; i = i + 1) assign o_hash[8 * i +: 8] = digest[8 * (i ^ 3) +: 8];
        endmodule""")
    outcome = cli("new-core", "described", "--from", "rtl")
    assert outcome.status == 0, outcome.out + outcome.err
    keys = written("described/core.toml")
    assert (keys["top"], keys["interface"], keys["algorithm"]) == ("engine", "block", "sha256")
    assert (keys["digest_byte_order"], keys["word_bits"]) == ("little", 32)
    assert keys["constants"] == {"i_scan": 0}
    assert "bench.v" not in str(keys["sources"])
    assert cli("verify", "described", "--link", "ports").status == 0


def test_fusesoc_core_with_a_dependency(cli, bare):
    bare("block-sha256")
    Path("rtl/constants.core").write_text(
        "CAPI=2:\nname: a:b:constants:1\ntargets: {default: {filesets: [rtl]}}\nfilesets:\n"
        "  rtl:\n    file_type: verilogSource\n"
        "    files: [include/sha256_constants.vh: {is_include_file: true}]\n"
    )
    Path("rtl/hash.core").write_text(
        "CAPI=2:\nname: a:b:hash:1\ntargets: {default: {filesets: [rtl], toplevel: sha256_block}}\n"
        "filesets:\n  rtl:\n    file_type: verilogSource\n    files: [sha256_block.v]\n"
        "    depend: [a:b:constants]\n"
    )
    outcome = cli("new-core", "--from", "rtl/hash.core", "--json")
    assert outcome.json["passes"]
    assert (written()["algorithm"], written()["include"]) == ("sha256", ["rtl/include"])

    Path("rtl/constants.core").unlink()
    assert "depends on" in cli("new-core", "again", "--from", "rtl/hash.core").err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("design.toml", '[rtl]\nsources = ["rtl/*.vhd"]\ntop = "cubehash_fifo"'),
        ("design.yaml", "rtl:\n  sources: [rtl/cubehash_fifo.vhd, {file: rtl/cubehash_pkg.vhd}]"),
    ],
)
def test_xeda_design(cli, bare, name, text):
    bare("fifo-cubehash")
    Path(name).write_text(text)
    assert cli("new-core", "--from", name).status == 0
    assert (written()["interface"], written()["algorithm"]) == ("fifo", "cubehash256-r2")


def test_core_that_fits_nothing_gets_a_draft_and_nothing_is_overwritten(cli, bare):
    Path("a.v").write_text("module a (input clk, output q); b part (clk, q); endmodule")
    Path("b.v").write_text("module b (input clk, output q); assign q = clk; endmodule")
    outcome = cli("new-core", "--from", "a.v", "b.v")
    assert outcome.status == 1
    assert "is missing" in outcome.out
    assert Path("core.toml").read_text().startswith("# A draft")
    assert written()["sources"] == ["a.v", "b.v"]

    Path("core.toml").write_text("mine")
    assert "exists already" in cli("new-core", "--from", "a.v", "b.v").err
    assert Path("core.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "", "ends in none of"),
        ("empty.v", "", "no module or entity with ports"),
        ("bad.core", "CAPI=2:\nname: [", "FuseSoC cannot read"),
        ("bad.core", "", "FuseSoC cannot read"),
        ("bad.yaml", "a: [", "not valid YAML"),
        ("loop.toml", 'dependencies = ["loop.toml"]', "depends on itself"),
        ("far.toml", 'dependencies = ["git+https://example.org/a.git"]', "nothing is fetched"),
        ("two.toml", '[[design]]\nname = "a"\n[[design]]\nname = "b"', "Choose with --top: a, b"),
        ("loop.f", "-f loop.f", "includes itself"),
        ("gone.f", "// Sources\n\ngone.v", "gone.f:3: gone.v does not exist"),
        ("bad.toml", "rtl = 3", "no Xeda design"),
        ("gone.json", '{"rtl": {"sources": ["gone.v"]}}', "gone.v does not exist"),
    ],
)
def test_bad_input_is_named(cli, bare, name, text, message):
    Path(name).write_text(text)
    outcome = cli("new-core", "--from", name)
    assert outcome.status == 2
    assert message in outcome.err
    assert not Path("core.toml").exists()


@pytest.mark.full
def test_widths_and_clock_edges_tell_what_names_do_not(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("thing.v").write_text("""
        module thing (input ck, reset, go, fresh, input [511:0] chunk,
                      output reg rdy, output reg [255:0] result);
          always @(posedge ck) {rdy, result} <= {!go, chunk[255:0] & {256{fresh && !reset}}};
        endmodule""")

    outcome = cli("new-core", ".", "--from", "thing.v")

    assert (outcome.status, written()["algorithm"], written()["ports"]["clk"]) == (
        1,
        "sha256",
        "ck",
    )
    assert "is a guess" in outcome.out + outcome.err
    assert "first" in Path("core.toml").read_text()


def test_only_the_given_algorithm_is_tried_and_the_true_one_is_named(bare):
    bare("block-sha256")
    tops = narrowed(read_inputs([Path("rtl")]), Path("core.toml"), Budget(60))
    steps = []
    found = drafts(
        tops, Wishes(algorithm="sha224"), Budget(60), lambda _, doing: steps.append(doing)
    )
    draft = next(each for each in found if each.notes)
    assert draft.notes == ("The core's digests are those of sha256.",)
    assert draft.keys["algorithm"] == "sha224"
    assert all("sha224" in step for step in steps)


def test_build_that_outlasts_the_time_is_stopped_and_the_draft_stays(bare, monkeypatch):
    def endless_build(*_):
        run_tool([sys.executable, "-c", "while True: pass"], Path(), 300)

    bare("block-sha256")
    first_draft("rtl")
    monkeypatch.setattr(Search, "run", endless_build)
    steps = []
    draft = describe(
        [Path("rtl")], Path("core.toml"), Wishes(seconds=2), lambda *_: steps.append(_)
    )
    [(share, _)] = steps
    assert 0 < share < 1 and draft.trials == 0
    assert "time was up" in draft.notes[-1]
    assert written()["ports"]["block"] == "message"


def test_reading_the_sources_has_a_deadline_too(bare, cli, monkeypatch):
    bare("block-sha256")
    monkeypatch.setattr("host.new_core.describe.SECONDS", 0)
    monkeypatch.setattr("boards.tools.budget._processor_seconds", count().__next__)
    outcome = cli("new-core", "--from", "rtl", "--seconds", 0)
    assert outcome.status == 2 and "not read after 0 processor seconds" in outcome.err
    assert "Reading the sources" in outcome.err and not Path("core.toml").exists()


def test_folder_of_too_many_files_is_refused(bare, cli, monkeypatch):
    bare("block-sha256")
    monkeypatch.setattr("host.new_core.project_files.MAX_FOLDER_ENTRIES", 0)
    assert "Name the folder of the sources" in cli("new-core", "--from", "rtl").err


def test_draft_is_saved_before_the_first_trial(bare):
    bare("block-sha256")

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        describe([Path("rtl")], Path("core.toml"), Wishes(), on_progress=stop)
    assert written()["ports"]["block"] == "message"


def first_draft(*sources, **wishes):
    """The keys, without any trial."""
    manifest = Path("core.toml")
    projects = narrowed(read_inputs([*map(Path, sources)], wishes.get("top")), manifest, Budget(60))
    return next(drafts(projects, Wishes(**wishes), Budget(60), print)).keys


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_randomness_is_never_tied_to_zero_and_shares_are_found(bare):
    write(
        {
            "m.v": """module m (input clk, rst, start, rand_valid, rand_aux, input [63:0] entropy_i,
                input [511:0] block0, block1, output ready, output [255:0] digest0, digest1);
                endmodule"""
        }
    )
    keys = first_draft("m.v", algorithm="sha256")
    assert keys["masks"] == {
        "random": ["entropy_i", "rand_aux"],
        "input_shares": ["block0", "block1"],
        "output_shares": ["digest0", "digest1"],
    }
    assert keys["constants"] == {"rand_valid": 1}


def test_modes_and_addresses_are_read_from_named_constants(bare):
    write(
        {
            "p.v": """module p (input clk, rst, cs, we, input [7:0] address,
                input [31:0] write_data, output [31:0] read_data);
              localparam ADDR_CTRL = 8, ADDR_STATUS = 'h9, ADDR_BLOCK0 = 8'h40, DIGEST_ADDR = 96;
              localparam CTRL_NEXT_BIT = 1, MODE_SHA_384 = 2'd1, MODE_SHA_512 = 2'b10;
              localparam MODE_SHA_512_256 = 2'd3;
            endmodule"""
        }
    )
    keys = first_draft("p.v", algorithm="sha512")
    assert keys["registers"] == {"CTRL": 8, "STATUS": 9, "BLOCK": 0x40, "DIGEST": 96}
    assert keys["modes"] == {"sha512": 2}


TOP = '`include "defs/widths.vh"\nmodule top (input a, output b); part p (a, b); endmodule'
PART = "module part (input a, output b); assign b = a; endmodule"


def narrow(*sources, top=None):
    return narrowed(read_inputs([*map(Path, sources)], top), Path("core.toml"), Budget(60))[
        0
    ].project()


def test_only_what_the_top_needs_is_kept_and_the_rest_is_found_nearby(bare):
    write(
        {
            "ip/rtl/top.v": TOP,
            "ip/rtl/broken.v": "module broken (output b); this is no Verilog",
            "ip/rtl/fragment.v": "initial $finish;",
            "ip/rtl/lib/part.v": PART,
            "ip/old/part.v": PART,
            "ip/common/defs/widths.vh": "`define W 8",
        }
    )
    for sources in (["ip"], ["ip/rtl/top.v"]):
        project = narrow(*sources, top="top")
        assert sorted(project.sources) == ["ip/rtl/lib/part.v", "ip/rtl/top.v"]
        assert project.include == ["ip/common"]


def test_module_that_a_macro_names_is_kept_and_one_that_no_tool_reaches_is_not(bare):
    top = """`define CELL(kind) ``kind``rt
        module top (input a, output b); `CELL(pa) p (a, b);
        `ifdef NEVER watch c (a); `endif endmodule"""
    write({"top.v": top, "part.v": PART})
    write({"watch.v": "module watch (input a); absent inner (a); endmodule"})
    assert narrow(".", top="top").sources == ["part.v", "top.v"]


@pytest.mark.parametrize("seed", range(20))
def test_file_list_reads_the_same_however_it_is_typed(bare, monkeypatch, seed):
    random = Random(seed)
    write({"ip/rtl/top.v": TOP, "ip/my parts/part.v": PART, "ip/inc/defs/widths.vh": ""})
    write({"ip/sim/parts.f": random.choice(['"../my parts/part.v"', "../my parts/part.v"])})
    monkeypatch.setenv("IP", str(Path("ip").absolute()))
    root = random.choice(["..", "ip", "$IP", "${IP}", "$(IP)", "${NOT_SET_ANYWHERE}", "."])
    lines = [
        random.choice(["// The sources", "# gone.v", "/* gone.v\n gone.v */", "Sources of top"]),
        random.choice([f"+incdir+{root}/inc+", f"-I{root}/inc", f"-y {root}/inc +libext+.v"]),
        random.choice(["+define+FAST+W=8", "-DFAST -D W=8", "+define+FAST \\\n +define+W=8"]),
        f"{root}/rtl/top.v  // gone.v".replace("/rtl/", random.choice(["/rtl/", "\\rtl\\"])),
        f"{random.choice(['-f', '-F'])} parts.f -timescale 1ns/1ps -sv",
    ]
    text = random.choice(["", "\ufeff"]) + random.choice(["\n", "\r\n", "\n\n"]).join(lines)
    Path("ip/sim/all.f").write_bytes(text.encode())
    heap = read_inputs([Path("ip/sim/all.f")])
    assert [path.name for path in heap.sources] == ["top.v", "part.v"]
    assert (heap.include, heap.defines) == ([Path("ip/inc").resolve()], {"FAST": 1, "W": 8})


def test_xeda_project_takes_the_sources_of_its_dependencies(bare):
    write(
        {
            "top.v": TOP,
            "lib/part.v": PART,
            "lib/part.yaml": "name: part\nrtl: {sources: [part.v], top: part, defines: {A: 2}}",
            "xedaproject.toml": '[[design]]\nname = "top"\nrtl.sources = ["top.v"]\n'
            'rtl.top = "top"\ndependencies = [{ uri = "lib/part.yaml" }]',
        }
    )
    project = narrow("xedaproject.toml")
    assert (project.top, project.sources) == ("top", ["lib/part.v", "top.v"])
    assert project.defines == {"A": 2}


def test_fusesoc_dependency_brings_its_defines_and_copied_files(cli, bare):
    write(
        {
            "ip/top.v": """module top (input a, output [7:0] b, c); reg [7:0] m [0:0], n [0:0];
                `ifdef FILLED initial begin $readmemh("m.hex", m); $readmemh("t/n.hex", n); end
                `endif
                assign {b, c} = {m[0], n[0]}; endmodule""",
            "ip/data/m.hex": "5a",
            "ip/data/other.hex": "c3",
            "ip/top.core": "CAPI=2:\nname: ::top:1\ntargets: {default: {filesets: [a]}}\nfilesets:"
            "\n  a: {files: [top.v], file_type: verilogSource, depend: ['::tables']}",
            "ip/tables.core": "CAPI=2:\nname: ::tables:1\nfilesets:\n  a:\n    file_type: user\n"
            "    files: [data/m.hex: {copyto: m.hex}, data/other.hex: {copyto: t/n.hex}]\n"
            "parameters: {FILLED: {datatype: bool, paramtype: vlogdefine, default: true}}\n"
            "targets: {default: {filesets: [a], parameters: [FILLED]}}",
        }
    )
    assert cli("new-core", "out", "--from", "ip/top.core").status == 1
    text = read_sources(read_manifest(Path("out/core.toml"))).text
    assert "8'h5a" in text
    assert "8'hc3" in text


@pytest.mark.parametrize("port", ["rdi_data", "prd_i", "rng0", "Fresh", "mask1", "z", "r_i"])
def test_randomness_is_known_by_its_usual_names(port):
    assert is_random(port, 64)
    assert not any(is_random(other, 64) for other in ("r_data", "byte_mask", "rdata"))


def test_defines_and_parameters_in_their_other_forms(bare):
    write(
        {
            "top.v": PART,
            "a.f": f'{"é" * 200}\n+define+FILE=\\"a.hex\\" -D "W=8"\ntop.v',
            "a.yaml": "rtl: {sources: [top.v], defines: {A: true, B: false, C: null},\n"
            "      parameters: [{name: W, value: 8}]}",
        }
    )
    assert read_inputs([Path("a.f")]).defines == {"FILE": '"a.hex"', "W": 8}
    heap = read_inputs([Path("a.yaml")])
    assert (heap.defines, heap.parameters) == ({"A": 1, "C": 1}, {"W": 8})
