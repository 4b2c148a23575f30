"""Cores of every interface, written unlike each other, run from a manifest alone."""

import re
from dataclasses import replace
from random import Random

import pytest

from boards.benches.link import LinkBench
from boards.cores import find_core, find_cores
from crypto_fpga.top.link import link_design
from crypto_fpga.top.user import bare_design
from host import Checker, InputError, Link, Message
from host.measurement import Scope
from host.synthesis.scopes import measure_scope

full = pytest.mark.full
MODES = 'modes = { "xof.py" = 0, "other.py" = 2 }\n'
COMMANDS = f"""{MODES}
byte_order = "big"
digest_byte_order = "little"
valid_waits = true
digest_delay = 1
[ports]
mode = "flavour"
idle = "resting"
start = "command = 1"
finish = "command = 2"
more = "command = 3"
stop = "command = 5"
s_axis_tdata = "bundle[18:3]"
s_axis_bytes = "bundle[1:0]"
s_axis_tvalid = "write"
s_axis_tready = "!full"
m_axis_tdata = "{{result[47:24], result[23:0]}}"
m_axis_tvalid = "pulse"
"""
ONE_SEGMENT = "max_message_bytes = 65528"
BLOCKS = 'byte_order = "little"\nports = { block_bytes = "used" }'
FIELDS = """parameters = { FIELDS = 1 }
header = { mode = "31:30", output_bytes = "29:16", length = "15:0" }
"""


def stream(**parameters):
    lines = (f"{name} = {value!r}" for name, value in parameters.items())
    return "\n".join(["[parameters]", *lines])


def by_blocks(step, start="write CONTROL 1"):
    """The register map with `step` addresses for each word."""
    return f"""byte_order = "little"
[registers]
CONTROL = 0
STATUS = {step}
COUNT = {2 * step}
[steps]
start = "{start}"
block = ["send {4 * step}", "write COUNT bytes", "wait STATUS 2 0", "write CONTROL 2"]
finish = "wait STATUS 0b10 0"
digest = "read {8 * step}"
"""


def by_windows(step):
    return f"""{MODES}byte_order = "little"
pads = true
[steps]
start = "write 0 1 | mode << 4; pause 2"
block = "send {3 * step} 0"
digest = "read {6 * step} 0"
"""


def case(name, *arguments, marks=()):
    return pytest.param(arguments, id=name, marks=marks)


CORES = [
    case("axis 8", "axis", "stream", stream(IN=8, OUT=8), marks=full),
    case("axis 24 to 56", "axis", "stream", stream(IN=24, OUT=56, DELAY=2)),
    case("axis 512", "axis", "stream", stream(IN=512, OUT=512), marks=full),
    case("axis, gaps in the output", "axis", "stream", stream(RATE=6), "xof.py"),
    case("axis, odd gaps", "axis", "stream", stream(RATE=6, OUT=40), "xof.py", marks=full),
    case("commands", "axis", "commands", COMMANDS, "other.py"),
    case("block", "block", "blocks", BLOCKS, "xof.py"),
    case(
        "block, no reset",
        "block",
        "blocks",
        f"reset_between = false\n{BLOCKS}",
        "xof.py",
        marks=full,
    ),
    case("lwc with a mode", "lwc", "light", MODES + ONE_SEGMENT, "other.py", marks=full),
    case(
        "axis, padded", "axis", "stream", f"pads = false\n{stream(IN=16)}", "padded.py", marks=full
    ),
    case("round 3", "fifo", "header", 'header = "round3"', marks=full),
    case("header fields", "fifo", "header", MODES + FIELDS, "other.py"),
    case("secworks", "secworks", "on_secworks", by_blocks(1), marks=full),
    case("wishbone", "wishbone", "on_wishbone", by_windows(1), "other.py"),
    case("pipelined wishbone", "wishbone", "on_pipelined", by_blocks(1), marks=full),
    case("apb", "apb", "on_apb", by_windows(4), "xof.py", marks=full),
    case("axi-lite", "AXI4-Lite", "on_axi", by_blocks(4) + stream(SLOW=1)),
    case("prompt axi-lite", "axi-lite", "on_axi", by_windows(4), "xof.py", marks=full),
    case("ahb-lite", "ahb-lite", "on_ahb", by_blocks(4)),
    case("obi", "obi", "on_obi", by_windows(4), "xof.py"),
    case("ram", "ram", "on_ram", by_windows(1), "xof.py", marks=full),
]


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(
    "link", ["classic", pytest.param("two-cycle", marks=full), pytest.param("stream", marks=full)]
)
def test_core_verifies_and_a_link_counts_its_cycles_at_its_own_ports(cli, toy, core, link):
    spec = find_core(toy(*core))
    outcome = cli("verify", spec.reference, "--link", link, "--json")
    assert outcome.status == 0, outcome
    random, extends = Random(1), spec.algorithm.output_block_bits
    messages = [
        Message.of(random.randbytes(size)).with_output(extends and random.randrange(1, 900))
        for size in (0, 1, 7, 8, 64, 65, 192, random.randrange(2000))
    ]
    with Checker(spec, link=link) as linked, Checker(spec, link="ports") as alone:
        for on_link, at_ports in zip(linked.hash_many(messages), alone.hash_many(messages)):
            # A slave that stalls in every other cycle may be met in either.
            slack = "on_pipelined" in core
            assert on_link.cycles.core == pytest.approx(at_ports.cycles.total, abs=slack)


@pytest.mark.parametrize("core", [case(each.id, *each.values[0]) for each in CORES])
def test_core_keeps_the_rules_of_its_protocol(cli, toy, core):
    stalls = 0 if core[0] == "fifo" else 0.6
    outcome = cli("monitor", toy(*core), "--stalls", stalls, "--seed", 2)
    assert outcome.status == 0, outcome.out


@pytest.mark.parametrize(
    ("core", "cycles"),
    [
        # Six words of three cycles, three more, and two words of digest.
        (("axis", "stream", stream(IN=24, OUT=56, DELAY=2)), 6 * 3 + 3 + 2),
        # `init`, two whole blocks and an empty one, one `more`, and the cycles that give.
        (("block", "blocks", BLOCKS, "xof.py"), 5 * 5 + 2),
        (("fifo", "header", MODES + FIELDS, "other.py"), 1 + 4 + 3),
        # Two cycles for each access, and the pause.
        (("wishbone", "on_wishbone", by_windows(1), "other.py"), 2 * (1 + 4 + 3) + 2),
        pytest.param(("axi-lite", "on_axi", by_windows(4), "xof.py"), 2 * 8 + 2, marks=full),
        # One cycle for each write, two for each read, and the pause after a write's response.
        (("obi", "on_obi", by_windows(4), "xof.py"), 2 + 4 + 2 * 3 + 2),
        pytest.param(("ram", "on_ram", by_windows(1), "xof.py"), 1 + 4 + 2 * 3 + 2, marks=full),
    ],
)
def test_adapter_adds_no_cycle(toy, core, cycles):
    with Checker(toy(*core), link="ports") as checker:
        assert checker.hash(bytes(16)).cycles.total == cycles


@pytest.mark.parametrize("link", ["classic", pytest.param("stream", marks=full)])
def test_message_or_output_beyond_the_burst_is_right_but_has_no_core_count(toy, link):
    with Checker(toy("axis", "stream", stream(RATE=6), "xof.py"), link=link) as checker:
        assert checker.hash(bytes(2304), output_bits=8 * 2304).cycles.core is not None
        assert checker.hash(Random(0).randbytes(3 * 2304 + 1)).cycles.core is None
        assert checker.hash(b"abc", output_bits=8 * 9000).cycles.core is None


@full
def test_without_a_burst_the_core_works_while_words_load(cli, toy):
    core = toy("axis", "stream", f"burst_bytes = 0\n{stream(DELAY=5)}")
    with Checker(core) as checker:
        cycles = checker.hash(bytes(range(200))).cycles
    assert cycles.core is None
    assert cycles.total < cycles.input + cycles.output + 20
    assert cli("verify", core).status == 0


def test_core_that_needs_a_word_every_cycle_is_told_when_its_message_outgrows_the_burst(cli, toy):
    core = toy("fifo", "header", MODES + FIELDS, "other.py")
    assert cli("hash", core, "--hex", Random(0).randbytes(2304).hex()).status == 0
    assert "burst_bytes" in cli("hash", core, "--hex", Random(0).randbytes(2400).hex()).err


@pytest.mark.parametrize(
    ("bug", "said"),
    [
        ("eager", "--after"),
        ("null", "zero_fill"),
        pytest.param("tlast", "stalls", marks=full),
        pytest.param("hasty", "stalls", marks=full),
        pytest.param("endless", "`out_tlast`", marks=full),
        pytest.param("silent", "`out_tvalid`", marks=full),
    ],
)
def test_verify_finds_what_breaks_axi_stream(cli, toy, bug, said):
    outcome = cli("verify", toy("axis", "stream", stream(BUG=bug)), "--link", "ports")
    assert outcome.status in (1, 3)
    assert said in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("core", "said"),
    [
        (("axis", "stream", stream(BUG="hasty")), "`out_tdata` changed before `out_tready`"),
        (("axi-lite", "on_axi", by_blocks(4) + stream(BUG="early")), "`S_AXI_BVALID` is high"),
        *(
            pytest.param(core, said, marks=full)
            for core, said in [
                (("axis", "stream", stream(BUG="endless")), "`out_tlast` is 0x0 with the digest's"),
                (("axis", "stream", stream(BUG="silent")), "no answer on `out_tvalid` of stream"),
                (("wishbone", "on_wishbone", by_blocks(1) + stream(BUG="twice")), "`wb_ack_o` is"),
                (
                    ("apb", "on_apb", by_blocks(4, "write 28 1")),
                    "`pslverr` refuses the access to 0x1c",
                ),
                (("secworks", "on_secworks", by_blocks(1, "write 7 1")), "`error` refuses"),
                (("secworks", "on_secworks", by_blocks(1, "wait STATUS 1")), "`wait STATUS 1`"),
            ]
        ),
    ],
)
def test_monitor_names_the_broken_rule_and_the_users_port(cli, toy, core, said):
    outcome = cli("monitor", toy(*core), "--stalls", 1, "--patience", 300)
    assert outcome.status == 3
    assert said in outcome.out


@full
def test_link_core_gets_its_mode_and_its_output_extends(cli, toy):
    lines = 'link = "stream"\nmodes = { "padded.py" = 2 }'
    assert cli("verify", toy("link", "linked", lines, "padded.py")).status == 0


@full
@pytest.mark.parametrize("link", ["classic", "stream"])
def test_block_core_that_the_host_pads_for_extends_like_a_built_in_one(cli, toy, link):
    lines = 'byte_order = "little"\nconstants = { finish = 0, used = 0 }'
    core = toy("block", "blocks", lines, "padded.py")
    assert cli("verify", core, "--link", link).status == 0
    with Checker(core, link=link) as checker:
        # `init`, two blocks, and two times `more`.
        assert checker.hash(bytes(8), output_bits=3 * 48).cycles.core == 5 * 5
    assert measure_scope(find_core(core), Scope.FIFO).cycles_per_block == 5


@full
@pytest.mark.parametrize("name", ["axis 24 to 56", "block", "header fields", "axi-lite"])
def test_core_builds_for_a_board(cli, toy, tmp_path, name):
    [core] = (each.values[0] for each in CORES if each.id == name)
    outcome = cli("build", toy(*core), "--board", "ulx3s", "--out", tmp_path / "out", "--json")
    assert outcome.status == 0, outcome.err
    [part] = outcome.json["parts"]
    assert all(0 < delay <= limit for delay, limit in part["paths"].values())


@full
@pytest.mark.parametrize("name", ["axis 24 to 56", "commands", "block", "header fields", "apb"])
def test_adapter_counts_on_no_initial_value(toy, monkeypatch, name):
    """A chip has none."""

    def without_them(*arguments, **options):
        design = link_design(*arguments, **options)
        text = design.files["crypto_fpga.v"]
        # Not those that nothing writes, which are constants.
        written = "|".join(set(re.findall(r"(\w+)(?:\[.*\])?\}? <=", text)))
        text = re.sub(rf"(?m)^(reg (\S+ )?({written})) = \w+'\w+;", r"\1;", text)
        assert text != design.files["crypto_fpga.v"]
        return replace(design, files=design.files | {"crypto_fpga.v": text})

    [core] = (each.values[0] for each in CORES if each.id == name)
    spec, message = find_core(toy(*core)), Message.of(b"thirteen long")
    clean = LinkBench(spec, Link.CLASSIC).run(message)
    monkeypatch.setattr("crypto_fpga.top.link.link_design", without_them)
    for seed in range(1, 9):
        run = LinkBench(spec, Link.CLASSIC, seed).run(message, patience_cycles=200)
        assert (run.reply, len(run.link)) == (clean.reply, len(clean.link))


def test_each_mode_is_a_core_and_all_share_one_bare_design(toy):
    specs = find_cores(toy("axis", "commands", COMMANDS, "other.py"))
    assert [spec.name for spec in specs] == ["toy-xof:commands", "toy-other:commands"]
    first, second = map(bare_design, specs)
    assert first == second
    assert first.inputs["mode"] == 2


def test_what_the_ports_cannot_carry_is_refused_with_the_reason(cli, toy):
    core = toy("axis", "stream", f"[constants]\nin_tkeep = 15\n{stream(OUT=80)}", "xof.py")
    spec = find_core(core)
    assert "whole 32-bit words" in spec.refusal(Message.of(b"abc"))
    assert "empty message" in spec.refusal(Message.of(b""))
    assert "`output_bytes` has 16 bits" in spec.refusal(Message.of(b"abcd").with_output(1 << 20))
    with pytest.raises(InputError, match="whole 32-bit words"):
        next(spec.framing.request(Message.of(b"abc")))
