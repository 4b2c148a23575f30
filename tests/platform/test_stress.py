"""`checker verify` finds the bugs that a link hides, and its command repeats each of them."""

import shlex

import pytest

ALGORITHM = """
from crypto_fpga.external.algorithm import OwnAlgorithm

class Mixer(OwnAlgorithm):
    name, block_bits, digest_bits = "mixer", 64, 32

    def padding(self, tail, length_bits):
        return tail.ljust(8, b"\\0")

    def reference(self, message, length_bits):
        h = 1
        for byte in message:
            h = (33 * h + byte) % 2**32
        return h.to_bytes(4, "little")

ALGORITHMS = [Mixer()]
"""
CORE = """
module mixer #(parameter SPARE = 0) (
    input clk, rst,
    input [7:0] in_data, input in_keep, in_last, in_valid, output in_ready,
    output [15:0] out_data, output out_last, out_valid, input out_ready);
  reg [31:0] h;
  reg [1:0] left;
  assign in_ready = left == 0;
  assign out_valid = left != 0, out_last = left == 1;
  assign out_data = left == 2 ? h[15:0] : h[31:16];
  always @(posedge clk) begin
    if (in_valid && in_ready) begin
      if (in_keep) h <= 33 * h + in_data;
      if (in_last) left <= 2;
    end
    if (out_valid && out_ready) begin
      left <= left - 1;
      if (out_last) h <= 1;
    end
    if (rst) begin h <= 1; left <= 0; end
  end
endmodule
"""
MANIFEST = """
algorithm = "mixer.py"
interface = "axis"
top = "mixer"
sources = ["mixer.v"]
[ports]
s_axis_tdata = "in_data"
s_axis_tkeep = "in_keep"
s_axis_tlast = "in_last"
s_axis_tvalid = "in_valid"
s_axis_tready = "in_ready"
m_axis_tdata = "out_data"
m_axis_tlast = "out_last"
m_axis_tvalid = "out_valid"
m_axis_tready = "out_ready"
"""

NO_RESTART = ("if (out_last) h <= 1;", "")
NO_RESET = ("reg [31:0] h;", "reg [31:0] h; reg odd;", "+ in_data", "+ in_data + odd")


@pytest.fixture
def mixer(tmp_path, monkeypatch):
    """The core's manifest, after edits to its source given as old, new, old, new."""
    monkeypatch.chdir(tmp_path)

    def write(*edits, keys="", tables=""):
        source = CORE
        for old, new in zip(edits[::2], edits[1::2]):
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "mixer.v").write_text(source)
        (tmp_path / "mixer.py").write_text(ALGORITHM)
        (tmp_path / "core.toml").write_text(keys + MANIFEST + tables)
        return "core.toml"

    return write


def test_a_right_core_passes(cli, mixer):
    verdict = cli("verify", mixer(), "--json").json
    assert (verdict["passed"], verdict["failed"], verdict["stress_runs"]) == (17, 0, 19)
    # Three words in, then two out.
    assert cli("hash", mixer(), "--text", "abc", "--link", "ports", "--json").json["cycles"] == {
        "total": 5,
        "core": None,
        "input": 3,
        "output": 2,
    }


@pytest.mark.parametrize(
    "edits, cause",
    [
        (NO_RESTART, "follow each other"),
        (NO_RESET, "without a reset"),
        pytest.param(
            ("out_valid && out_ready", "out_valid"),
            "changed before `out_ready`",
            marks=pytest.mark.full,
        ),
        pytest.param(
            ("in_ready = left == 0", "in_ready = left != 2"),
            "follow each other",
            marks=pytest.mark.full,
        ),
        (
            # It takes a word in every cycle of a message, valid or not.
            (
                *("reg [1:0] left;", "reg [1:0] left; reg open = 0;"),
                *("(in_valid && in_ready) begin", "((in_valid || open) && in_ready) begin"),
                *("if (in_keep)", "if (in_keep || !in_last)"),
                *("if (in_last) left <= 2;", "if (in_last) left <= 2; open <= !in_last;"),
            ),
            "when the ports stall",
        ),
    ],
)
def test_planted_bug_is_found_and_repeated(cli, mixer, edits, cause):
    outcome = cli("verify", mixer(*edits), "--link", "ports")
    text = outcome.out + outcome.err
    assert outcome.status in (1, 3) and cause in text

    command = shlex.split(text.splitlines()[-1])
    assert command[:2] == ["checker", "hash"] and "--trace" in command
    assert cli(*command[1:]).status in (1, 3)


def test_default_link_finds_it_too(cli, mixer):
    assert cli("verify", mixer(*NO_RESTART), "--json").json["failed"] == 1


@pytest.mark.parametrize(
    "edits, keys", [(NO_RESTART, "reset_between = true"), (NO_RESET, "starts_from_zero = true")]
)
def test_a_core_gets_what_its_manifest_asks_for(cli, mixer, edits, keys):
    assert cli("verify", mixer(*edits, keys=keys), "--link", "ports").status == 0


@pytest.mark.parametrize(
    "edits, link, port",
    [
        (("in_ready = left == 0", "in_ready = 0"), "classic", "in_ready"),
        (("out_last = left == 1", "out_last = 1"), "ports", "out_last"),
    ],
)
def test_fault_names_the_users_port(cli, mixer, edits, link, port):
    outcome = cli("hash", mixer(*edits), "--text", "abc", "--link", link)
    assert outcome.status == 3 and f"`{port}` of mixer" in outcome.err


@pytest.mark.full
def test_each_listed_parameter_is_a_core(cli, mixer):
    core = mixer("+ in_data", "+ in_data + SPARE", tables="[parameters]\nSPARE = [0, 1]\n")
    outcome = cli("verify", core, "--link", "ports", "--json")
    assert outcome.status == 1
    assert [each["failed"] > 0 for each in outcome.json["cores"]] == [False, True]
