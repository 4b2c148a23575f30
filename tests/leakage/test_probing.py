"""Probes on the mapped netlist, and what a verdict rests on."""

import numpy as np
import pytest
from scipy import stats

from boards.tools.run import ToolMissingError
from host.leakage import Request, assess
from host.leakage.probing import counts
from host.leakage.probing.cones import Sets

GADGETS = """
interface = "axis"
top = "gadgets"
byte_order = "big"
[parameters]
FLAWED = {flaw}
[masks]
input_shares = ["in0", "in1"]
output_shares = ["out0", "out1"]
random = "r"
"""
BUS = """
interface = "wishbone"
top = "masked_bus"
byte_order = "big"
[parameters]
FLAWED = {flaw}
[steps]
start = "write 3 0"
block = "send 0"
digest = "write 1 0; wait 1 1; read 2"
[masks]
random = "r"
"""
PLAIN_STREAM = """
interface = "axis"
top = "masked_stream"
byte_order = "big"
[masks]
random = "r"
"""
SHORT = {"traces": 500, "message_bytes": 4}


@pytest.fixture
def gadgets(toy):
    return lambda is_flawed: toy(int(is_flawed), GADGETS, "gadgets.v")


def test_each_flaw_is_named_with_its_net_and_relation(gadgets):
    test = assess(gadgets(True), Request(**SHORT))
    found = {(each.net.removeprefix("before "), each.relation) for each in test.probes}
    assert test.leaks and test.probing_sets
    assert found >= {
        ("reused", "cross_product ^ inner_product"),
        ("skewed", "a[2] ^ masked is biased"),
        ("buried", "a[16] ^ hidden is biased"),
        ("overwritten", "old(first) ^ second"),
        ("decoded", "a[5] ^ b[5]"),
        ("wide", "a[20] ^ b[20]"),
        ("product", "a[7] & bare"),
    }
    assert any(net == "unclocked" and "a[8]" in relation for net, relation in found)
    assert [each.cycle for each in test.probes if "decoded" in each.net] == [3]


def test_the_remedies_pass_and_the_pass_says_what_was_tested(cli, gadgets):
    test = cli("leakage", gadgets(False), "--bytes", 4, "--json").json
    assert (test["leaks"], test["probes"], test["untested"]) == (False, [], None)
    assert test["probing_sets"] > 500 and test["probing"]["cycles"] == test["samples"]
    (row,) = cli("report", "--json").json["leakage"]
    assert row["method"] == "registers and probes" and cli("rerun").status == 0


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(100), marks=pytest.mark.full)])
def test_no_probe_leaks_if_both_classes_are_random(gadgets, seeds):
    core = gadgets(True)
    tests = [assess(core, Request(**SHORT, both_random=True, seed=seed)) for seed in seeds]
    assert {each.leaks for each in tests} == {False} and all(each.probing_sets for each in tests)


def test_a_plain_digest_may_wait_for_its_bus_but_no_bit_before_it(toy):
    test = assess(toy(0, BUS, "plain_ports.v"), Request(**SHORT))
    assert test.leaks is False and test.probing.cycles >= 5
    assert assess(toy(0, BUS, "plain_ports.v"), Request(**SHORT, all_cycles=True)).leaks
    test = assess(toy(1, BUS, "plain_ports.v"), Request(**SHORT))
    assert "a[0] ^ b[0]" in {each.relation for each in test.probes} and "joined" in test.registers


def test_a_plain_port_excuses_a_probe_only_while_it_carries_a_word(toy):
    test = assess(toy(keys=PLAIN_STREAM, source="plain_ports.v"), Request(**SHORT))
    assert {(each.net, each.relation) for each in test.probes} == {("before met", "a[3] ^ b[3]")}


def test_a_masked_core_gets_no_pass_without_its_netlist(gadgets, monkeypatch):
    def missing(name):
        raise ToolMissingError("yosys is not installed.")

    assert assess(gadgets(False), Request(**SHORT, probing=False)).leaks is None
    monkeypatch.setattr("host.leakage.probing.netlist.yowasp", missing)
    test = assess(gadgets(False), Request(**SHORT))
    assert test.leaks is None and test.probing_sets == 0
    assert test.verdict.startswith("No verdict") and "yosys is not installed" in test.verdict


def test_timed_traces_leak_only_where_the_netlist_does(gadgets):
    request = Request(200, message_bytes=4, timed=True, probing=False, masks=False)
    assert assess(gadgets(False), request, workers=1).leaking
    test = assess(gadgets(False), Request(200, message_bytes=4, timed=True), workers=1)
    assert test.leaks is False and test.method == "timed nets and probes"


def test_g_is_scipys_at_the_limit():
    """Sets of three bits, of which one is ever more biased in the first class."""
    random, runs = np.random.default_rng(1), 4096
    bits = random.random((60, 3, runs)) < 0.5
    bits[:, 0, :1024] = random.random((60, 1024)) < np.linspace(0.6, 0.8, 60)[:, None]
    values = np.packbits(bits, axis=2).view(np.uint64).reshape(180, -1)
    numbers = np.arange(60)
    sets = Sets(numbers, 3 * numbers, np.full(60, 3), numbers, np.arange(180))
    found = set(counts.uneven_sets(values, sets))
    for number, cells in enumerate(np.einsum("b,sbr->sr", [1, 2, 4], bits)):
        table = [np.bincount(each) for each in np.split(cells, 4)]
        chance = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
        assert chance < 1e-15 if number in found else chance > 1e-19
    assert 10 < len(found) < 50
