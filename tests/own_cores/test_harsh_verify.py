"""`verify` fails a core that a real system would, even if a gentle master gets its digests."""

import pytest

from crypto_fpga.external.steps import read_bus_program
from host import Checker
from tests.own_cores.test_interfaces import by_blocks, stream

full = pytest.mark.full


def on_bus(interface, top, step, bug):
    return interface, top, by_blocks(step) + stream(BUG=bug)


def case(core, said, marks=()):
    return pytest.param(core, said, id=f"{core[0]} {core[2].rpartition('=')[2]}", marks=marks)


@pytest.mark.parametrize(
    ("core", "said"),
    [
        case(on_bus("axi-lite", "on_axi", 4, "pulse"), "`S_AXI_BVALID` fell before"),
        case(on_bus("axi-lite", "on_axi", 4, "together"), "--stalls", full),
        case(on_bus("axi-lite", "on_axi", 4, "early"), "`S_AXI_BVALID` is high before", full),
        case(on_bus("axi-lite", "on_axi", 4, "one write"), "--stalls", full),
        case(on_bus("axi-lite", "on_axi", 4, "one read"), "--stalls"),
        case(on_bus("axi-lite", "on_axi", 4, "one way"), "--stalls", full),
        case(on_bus("ahb-lite", "on_ahb", 4, "one read"), "--stalls", full),
        case(on_bus("obi", "on_obi", 4, "one read"), "--stalls", full),
        case(on_bus("apb", "on_apb", 4, "unselected"), "--stalls"),
        case(on_bus("apb", "on_apb", 4, "forgetful"), "--stalls", full),
        case(on_bus("wishbone", "on_wishbone", 1, "no cyc"), "without `wb_cyc_i`", full),
        case(on_bus("ahb-lite", "on_ahb", 4, "unselected"), "--stalls", full),
        case(on_bus("ahb-lite", "on_ahb", 4, "impatient"), "--stalls", full),
        case(on_bus("obi", "on_obi", 4, "pulse"), "`rvalid_o` fell before", full),
        case(on_bus("ram", "on_ram", 1, "unselected"), "--stalls", full),
        case(("axis", "stream", stream(BUG="shy")), "no answer on `out_tvalid`"),
        case(("axis", "stream", stream(BUG="unsteady")), "`out_tdata` changed before", full),
        case(("axis", "stream", stream(BUG="unsteady if long")), "changed before", full),
        case(("axis", "stream", stream(FINAL=30_000, BUG="unsteady")), "changed before", full),
        case(("axis", "stream", stream(BUG="24 bits")), "2,097,152 bytes is wrong"),
    ],
)
def test_bug_that_a_gentle_master_misses_is_found(cli, toy, core, said):
    with Checker(toy(*core), link="ports") as checker:
        checker.hash(b"a gentle master")
    outcome = cli("verify", toy(*core), "--link", "ports")
    assert outcome.status in (1, 3)
    assert said in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("core", "said"),
    [
        case(on_bus("axi-lite", "on_axi", 4, "pulse"), "`S_AXI_BVALID` fell before"),
        case(on_bus("apb", "on_apb", 4, "unselected"), "failed", full),
        case(("axis", "stream", stream(BUG="shy")), "no answer on `out_tvalid`", full),
    ],
)
def test_monitor_with_stalls_is_as_harsh_as_verify(cli, toy, core, said):
    assert cli("monitor", toy(*core)).status == 0
    outcome = cli("monitor", toy(*core), "--stalls", 0.75, "--patience", 5000)
    assert outcome.status in (1, 3)
    assert said in outcome.out


@pytest.mark.parametrize(
    ("block", "address"),
    [
        ("send 16; write 0 1; wait 4 1", 4),
        ("wait 4 1; send 16; write 0 1", 4),
        ("send 16; wait 4 1 0; write 0 1", 4),
        ("send 16; wait 4 1; write 0 1", None),
        ("send 16; write 0 1; pause 9", None),
    ],
)
def test_master_adds_no_read_that_could_clear_an_awaited_flag(block, address):
    keys = {"steps": {"block": [block], "digest": ["read 32"]}}
    assert read_bus_program(keys, has_modes=False).harmless_read == address


@pytest.mark.parametrize("command", ["verify", pytest.param("monitor", marks=full)])
def test_wishbone_slave_may_hold_ack_high(cli, toy, command):
    core = toy("wishbone", "on_prompt", by_blocks(1))
    outcome = cli(command, core, *(["--link", "ports"] if command == "verify" else []))
    assert outcome.status == 0, outcome


@full
def test_wait_for_a_status_to_fall_survives_a_pause(cli, toy):
    steps = by_blocks(1).replace('"wait STATUS 0b10 0"', '"wait STATUS 2; wait STATUS 2 0"')
    assert cli("verify", toy("secworks", "on_secworks", steps), "--link", "ports").status == 0


@full
def test_interrupt_that_only_pulses_is_not_missed(cli, toy):
    steps = by_blocks(4).replace('"write CONTROL 2"', '"write CONTROL 2", "wait irq"')
    assert cli("verify", toy("axi-lite", "on_axi", steps), "--link", "ports").status == 0


def test_narrow_counter_fails_unless_the_manifest_states_its_reach(cli, toy):
    outcome = cli(
        "verify", toy("axis", "stream", stream(BUG="narrow")), "--link", "ports", "--json"
    )
    assert outcome.status == 1
    assert outcome.json["shortest_failure"]["message_bits"] == 8 * 65536
    assert "max_message_bytes" in outcome.json["remarks"][0]

    core = toy("axis", "stream", f"max_message_bytes = 65535\n{stream(BUG='narrow')}")
    outcome = cli("verify", core, "--link", "ports", "--json")
    assert outcome.status == 0
    assert "65,535 bytes agrees" in outcome.json["remarks"][0]
    assert "max_message_bytes" in cli("latency", core, "--link", "ports", "--bytes", 65536).err


@full
def test_slow_core_is_spared_the_longest_message_and_the_verdict_says_so(cli, toy):
    outcome = cli("verify", toy("axis", "stream", stream(DELAY=9)), "--link", "ports", "--json")
    assert outcome.json["remarks"] == ["A message of 131,075 bytes agrees with the model."]


def test_longest_output_cuts_the_vectors_and_refuses_more(cli, toy):
    core = toy("axis", "stream", f"max_output_bytes = 7\n{stream(RATE=6)}", "xof.py")
    outcome = cli("verify", core, "--link", "ports", "--json")
    assert (outcome.status, outcome.json["skipped"]) == (0, 0)
    refused = cli("hash", core, "--text", "abc", "--output-bits", 64, "--link", "ports")
    assert refused.status == 2 and "max_output_bytes" in refused.err


@pytest.mark.parametrize("link", ["ports", pytest.param("classic", marks=full)])
def test_core_that_fails_on_consecutive_messages_has_a_latency_but_no_rate(
    cli, toy, tmp_path, link
):
    core, calls = toy("axis", "stream", stream(BUG="eager")), tmp_path / "calls.csv"
    calls.write_text("algorithm,input bytes,count\ntoy,16,100\n")
    assert cli("latency", core, "--link", link, "--bytes", 16).status == 0
    for command in (("throughput", core), ("workload", calls, core)):
        outcome = cli(*command, "--link", link)
        assert outcome.status == 1
        assert "consecutive messages" in outcome.err
