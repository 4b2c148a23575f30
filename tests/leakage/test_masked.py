"""Masked cores: the built-in control, and those of a manifest."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from boards.cores import find_core
from boards.tools.verilator.model import Model
from crypto_fpga.algorithms.keccak.masked import MaskedKeccak
from crypto_fpga.algorithms.keccak.permutation import ROUNDS
from crypto_fpga.gateware.masks import Masks
from crypto_fpga.top.module import clocked
from crypto_fpga.word import mux
from host import Checker, InputError, Simulation
from host.leakage import Request, assess
from tests.leakage.conftest import LWC, STREAM

CONTROL = "sha3-256:masked"
EXAMPLE = Path(__file__).parents[2] / "examples" / "masked-sha3"


def test_control_passes_its_vectors_on_its_own_generator(cli):
    assert cli("verify", CONTROL, "--json").json["passed"] >= 50
    cycles = cli("hash", CONTROL, "--text", "abc", "--json").json["cycles"]
    assert cycles["core"] == find_core(CONTROL).architecture.cycles.busy_cycles(1) == 75


@pytest.mark.parametrize("traces", [20_000, pytest.param(1_000_000, marks=pytest.mark.full)])
def test_control_has_no_first_order_leak_but_one_at_second(traces):
    test = assess(CONTROL, Request(traces, probing=False))
    first, second = test.max_t_by_order
    assert test.leaks is None and first < test.threshold < second


@pytest.mark.full
@pytest.mark.parametrize("core", [CONTROL, EXAMPLE])
@pytest.mark.parametrize("hmac", [False, True])
def test_no_probe_leaks_in_the_control_or_the_example(core, hmac):
    test = assess(core, Request(2000, hmac=hmac))
    assert test.leaks is False and test.probing_sets > 100_000 and not test.probing.large_nets


@pytest.mark.parametrize("probing", [False, pytest.param(True, marks=pytest.mark.full)])
def test_masked_kmac_has_no_first_order_leak(probing):
    test = assess("kmac128:masked", Request(2000, probing=probing), workers=1)
    assert test.leaks is (False if probing else None) and test.max_t < test.threshold
    assert test.samples > 2 * ROUNDS


def test_control_leaks_without_masks_and_both_shares_are_named_at_second_order():
    assert assess(CONTROL, Request(500, masks=False, probing=False)).leaks
    registers = assess(CONTROL, Request(20_000, order=2, probing=False)).registers
    assert {name[:6] for name in registers} >= {"cross0", "cross1"}


class OneBus(MaskedKeccak):
    """One register carries the two shares of a lane in turn. It never holds the plain value."""

    def __init__(self, algorithm):
        super().__init__(algorithm)
        is_odd = self.sequencer.round.value[0]
        self.delay(mux(is_odd, self.shares[0][5], self.shares[1][4]), "bus")


def test_a_planted_flaw_in_the_control_is_caught_in_its_register():
    spec = find_core(CONTROL)
    build = lambda: OneBus(spec.algorithm)  # noqa: E731
    flawed = replace(spec.architecture, name="flawed", build=build, is_external=True)
    test = assess(replace(spec, architecture=flawed), Request(2000, probing=False), workers=1)
    assert test.leaks and test.registers == ["bus"]


def test_generator_is_trivium():
    masks, spec = Masks(64), find_core("sha256")
    design = clocked(spec, "generator", [masks], {}, {"bits": masks.source})
    starts = {
        line.split()[2]: line.split("'h")[1].rstrip(";")
        for line in design.files["generator.v"].splitlines()
        if line.startswith("reg") and "trivium" in line
    }
    # s[1] to s[288], as the specification numbers them.
    s = [None]
    for name, length in zip("abc", (93, 84, 111)):
        s += map(int, f"{int(starts[f'trivium0_{name}'], 16):0{length}b}")
    model = Model.of(design)
    model.eval()
    for _ in range(6):
        word = 0
        for bit in range(64):
            t1, t2, t3 = s[66] ^ s[93], s[162] ^ s[177], s[243] ^ s[288]
            word |= (t1 ^ t2 ^ t3) << bit
            t1 ^= s[91] & s[92] ^ s[171]
            t2 ^= s[175] & s[176] ^ s[264]
            t3 ^= s[286] & s[287] ^ s[69]
            s = [None, t3, *s[1:93], t1, *s[94:177], t2, *s[178:288]]
        assert model["bits"] == word
        model.tick()


def test_the_host_seeds_a_boards_generator_and_other_messages_do_not(toy, tmp_path, monkeypatch):
    def masks(message, seed):
        monkeypatch.setattr("host.driver.runners.token_bytes", lambda size: bytes([seed]) * size)
        with Checker(toy(keys=LWC), simulation=Simulation(trace=tmp_path / "run.vcd")) as checker:
            checker.hash(message)
        text = (tmp_path / "run.vcd").read_text()
        code = re.search(r"(\S+) trivium0_a ", text)[1]
        return re.findall(rf"b(\d+) {re.escape(code)}\n", text)[-1]

    assert masks(b"abc", 1) == masks(b"xyz", 1) != masks(b"abc", 2)


def test_export_has_a_port_for_the_seed_and_says_so(cli, tmp_path):
    assert cli("export", CONTROL, "--out", tmp_path).status == 0
    text = (tmp_path / "hash_fifo.v").read_text()
    assert "input [15:0] seed," in text and "// Masks   | The generator starts" in text


def test_three_shares_pass_at_two_orders_in_every_cycle(cli, toy):
    assert cli("verify", toy()).status == 0
    test = assess(toy(), Request(20_000))
    assert max(test.max_t_by_order) < test.threshold and test.left_out == []
    assert test.leaks is False
    assert assess(toy(), Request(100_000, order=3, message_bytes=4, probing=False), workers=1).leaks
    assert assess(toy(), Request(200, masks=False, probing=False)).leaks


def test_a_users_flaw_is_found_in_its_cycle_and_register(toy):
    test = assess(toy("joins"), Request(1000, probing=False))
    assert test.leaking[0] == 9 and test.registers == ["joined__q"]


def test_headers_are_not_shared(cli, toy):
    assert cli("verify", toy(keys=LWC)).status == 0
    test = assess(toy(keys=LWC), Request(10_000, probing=False))
    assert test.max_t_by_order[0] < test.threshold < test.max_t_by_order[1]


def test_one_plain_bit_is_not_drowned_by_the_other_registers(toy):
    test = assess(toy("bit"), Request(400, probing=False))
    assert test.leaks and not test.leaking and test.registers == ["joined__q"]


def test_share_ports_may_be_sampled_in_every_cycle(toy):
    """So the bench must not change the message under a mask that stays."""
    assert not assess(toy("samples"), Request(4000, probing=False)).registers


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("input_shares", "inputs", "In [masks]: Unknown key `inputs`"),
        (', "shares[63:32]", "shares[31:0]"', "", "from 2 to 16"),
        ('"shares[31:0]"', '"shares[15:0]"', "equally wide"),
        ('"shares[31:0]"', '"shares[32:1]"', "two uses"),
        ('"r1"]', '"r2"]', "`r2` is missing"),
        ('"r1"]', "1]", "must name ports"),
        ("[masks]", '[ports]\ns_axis_tdata = "r0"\n[masks]', "Remove it from [ports]"),
        ('"axis"', '"link"', "has no `input_shares`"),
    ],
)
def test_a_wrong_table_of_masks_is_explained(toy, old, new, cause):
    with pytest.raises(InputError) as error:
        assess(toy(keys=STREAM.replace(old, new)))
    assert cause in str(error.value)
