"""The netlist that the figures come from does what Verilator saw the source do."""

from dataclasses import replace

import pytest

from boards.tools.synthesis.job import Check, Status
from boards.tools.synthesis.targets import find_target
from tests.synthesis.designs import OPEN_TARGETS, recorded


def targets(*quick):
    return [n if n in quick else pytest.param(n, marks=pytest.mark.full) for n in OPEN_TARGETS]


SMALL_PARTS = """
    reg [7:0] sum, flags, late, ram [0:15], line [0:9];
    reg [3:0] at;
    reg is_full;
    integer i;
    always @(posedge clk or posedge rst) if (rst) flags <= 8'h5a; else flags <= flags - given[7:0];
    always @(negedge clk) late <= sum;
    always @(posedge clk) begin
        if (rst) sum <= 3; else if (given[8]) sum <= sum + given[23:16];
        {is_full, at} <= rst ? 0 : {is_full | &at, at + 4'd1};
        ram[at] <= given[31:24];
        line[0] <= given[15:8];
        for (i = 1; i < 10; i = i + 1) line[i] <= line[i - 1];
    end
    assign result = {late, flags, is_full ? {ram[given[3:0]], line[9]} : 16'd0};"""

HARD_BLOCKS = """
    reg [11:0] ram [0:63], word;
    reg [26:0] rom [0:63], entry;
    reg [15:0] product;
    integer i;
    initial for (i = 0; i < 64; i = i + 1) begin ram[i] = 77 * i; rom[i] = 2654435 * i; end
    always @(posedge clk) begin
        if (given[6]) ram[given[5:0]] <= given[31:20];
        if (given[7]) word <= ram[given[13:8]];
        entry <= rom[given[19:14]];
        product <= given[7:0] * given[15:8];
    end
    reg is_read = 0;
    always @(posedge clk) is_read <= is_read | given[7];
    assign result = {product, 4'd0, is_read ? word : 12'd0} ^ entry;"""

ACCUMULATE = """
    reg [31:0] sum;
    assign result = sum;
    always @(posedge clk) sum <= rst ? 0 : sum + (given ^ key);"""


def outcome_of(name, body, **options):
    return find_target(name).run(recorded(body, map_only=True, **options))


@pytest.mark.parametrize("name", targets("ecp5", "asic180"))
def test_carry_chains_lut_ram_resets_and_both_edges_pass(name):
    outcome = outcome_of(name, SMALL_PARTS)

    assert (outcome.status, outcome.reason) == (Status.OK, None)
    assert (outcome.netlist_check, outcome.reader) == (Check.PASSED, "read_verilog")


@pytest.mark.parametrize("name", [each for each in targets("ecp5") if "asic180" not in str(each)])
def test_block_ram_and_dsps_are_run_too_or_the_result_says_that_they_were_not(name):
    outcome = outcome_of(name, HARD_BLOCKS, block_ram=True, dsp=True)
    has_models = name in ("ecp5", "ice40", "xc3s", "cyclonev")

    assert (outcome.status, outcome.reason) == (Status.OK, None) and outcome.brams
    assert outcome.netlist_check == (Check.PASSED if has_models else Check.SOFT)


def test_one_wrong_bit_in_one_cycle_leaves_no_figure():
    job = recorded(SMALL_PARTS, map_only=True)
    (run,) = job.recordings
    ports_before = list(run.widths.values())[: list(run.widths).index("result")]
    rows = bytearray(run.rows)
    rows[150 * run.row_bytes + sum(-(-bits // 8) for bits in ports_before)] ^= 1
    wrong = replace(run, name="the edited run", rows=bytes(rows))
    outcome = find_target("asic180").run(replace(job, recordings=[run] * 63 + [wrong]))

    assert (outcome.status, outcome.area, outcome.ffs) == (Status.FAILED, None, None)
    assert "result is wrong in cycle 150 of the edited run" in outcome.reason


def test_a_hierarchical_name_is_read_by_the_other_reader():
    inner = "module mixer(input [31:0] a); wire [31:0] turned = {a[6:0], a[31:7]}; endmodule"
    dotted = outcome_of(
        "xc7", "mixer inner(given); wire [31:0] key = inner.turned;" + ACCUMULATE, before=inner
    )
    plain = outcome_of("xc7", "wire [31:0] key = {given[6:0], given[31:7]};" + ACCUMULATE)

    assert (dotted.reader, dotted.netlist_check) == ("read_slang", Check.PASSED)
    assert dotted.luts == pytest.approx(plain.luts, rel=0.1)


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (
            """reg [31:0] key;
            always @(posedge clk) if (rst) key <= 7;
            always @(posedge clk) if (!rst) key <= key + given;""",
            "two",
        ),
        (
            """reg [31:0] key = 32'hc0ffee;
            always @(posedge clk) key <= {key[0], key[31:1]};""",
            "initial value that no reset sets, since a chip has none: key",
        ),
        (
            """`ifdef SYNTHESIS
            wire [31:0] key = 0;
            `else
            wire [31:0] key = 1;
            `endif""",
            "`ifdef SYNTHESIS",
        ),
    ],
    ids=["two blocks", "power-up", "hidden"],
)
def test_a_source_that_synthesis_changes_gets_no_figure_and_its_likely_cause(key, cause):
    outcome = outcome_of("asic180", key + ACCUMULATE)

    assert (outcome.status, outcome.area_ge, outcome.netlist_check) == (Status.FAILED, None, None)
    assert cause in outcome.reason


def test_the_check_is_cached(tool_runs, monkeypatch):
    job = recorded(SMALL_PARTS, map_only=True)
    first = find_target("asic180").run(job)
    tool_runs.clear()
    monkeypatch.setattr("boards.tools.synthesis.gates.flat.flatten", None)

    assert find_target("asic180").run(job) == first and not tool_runs
