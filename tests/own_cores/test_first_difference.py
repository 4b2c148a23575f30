"""A bug is planted at a known step, and `verify` must name that step."""

import re
import shutil
from pathlib import Path
from random import Random

import pytest

from boards.cores import find_core
from boards.tools.budget import OverBudgetError
from boards.tools.verilator.waveform import read_waves
from crypto_fpga.model import model_digest
from host import Checker, Link, Message
from host.verify.diagnosis import Mismatch
from host.verify.difference import finding, recording

full = pytest.mark.full

SHA = ("block-sha256", "sha256_block.v", 64, 32)
KECCAK = ("axis-keccak", "keccak_axis.sv", 24, 1600)
ASCON = ("lwc-ascon", "ascon_lwc.sv", 12, 320)
CUBEHASH = ("fifo-cubehash", "cubehash_fifo.vhd", 16, 32)

# An example, a part of one line and its faulty form, and the register that is first to differ.
# A bug with {step} in it strikes there, and any other in every step.
BUGS = [
    (SHA, "+: 32] + w0;", "+: 32] + w0 + (t == {step});", "a e"),
    (SHA, "{t1 + t2, a, b,", "{{t1 + t2, a ^ (32'(t == {step}) << {bit}), b,", "b"),
    (SHA, "d + t1, e", "t == {step} ? d ^ t1 : d + t1, e", "e"),
    (SHA, "e, f, g};", "e, t == {step} ? {{g, f}} : {{f, g}}}};", "g h"),
    (SHA, "rotr(a, 13)", "rotr(a, 12)", "a"),
    (SHA, "w1 >> 3", "w1 >> 4", "w"),
    (KECCAK, "1600'(constant);", "1600'(constant) ^ 1600'(round == {step}) << {bit};", "state"),
    (KECCAK, "^ 1600'(constant);", "^ 1600'(round == {step} ? ~constant : constant);", "state"),
    (KECCAK, "state <= mixed(state)", "state <= (round == {step} ? state : mixed(state))", "state"),
    (KECCAK, "(~b[i/5*5+(i+1)%5] &", "(b[i/5*5+(i+1)%5] &", "state"),
    (KECCAK, "(t + 2) / 2 % 64", "(t + 2) / 2 % 63", "state"),
    (ASCON, "(s, round);", "(s, round) ^ 320'(round == {step}) << {bit};", "s"),
    (ASCON, "(s, round);", "(s, round == {step} ? round + 4'd1 : round);", "s"),
    (ASCON, "10, 17)", "10, 18)", "s"),
    (ASCON, "diffuse(~b[2]", "diffuse(b[2]", "s"),
    (
        CUBEHASH,
        "mixed := round(x);",
        "mixed := round(x); if count = {step} then mixed(5)({bit}) := not mixed(5)({bit}); end if;",
        "x",
    ),
]


def difference(core, message=b"", link="ports"):
    message = Message.of(message)
    with Checker(str(core), link=link) as checker:
        [(_, got, _)] = checker.run_unchecked([message])
        expected = model_digest(checker.algorithm, message)
        assert got != expected
        mismatch = Mismatch(checker.spec, checker.setup.link, message, expected, got)
    return mismatch.first_difference


def plant(example, bug, random):
    (name, file, steps, bits), old, new, registers = bug
    step = random.randrange(steps) if "{step}" in new else 0
    core = example(name)
    core.edit(file, old, new.format(step=step, bit=random.randrange(bits)))
    return core, step, registers.split()


@full
@pytest.mark.parametrize("seed", range(20))
def test_seeded_bug_is_found_at_its_step(example, seed):
    core, step, registers = plant(example, BUGS[seed % len(BUGS)], Random(seed))
    found = difference(core.manifest)
    print(found and found.text)
    assert (found.block, found.step) == (0, step)
    assert found.register in registers


def test_verify_and_monitor_name_block_step_and_register(cli, example):
    core = example("block-sha256")
    core.edit("sha256_block.v", "d + t1, e", "d + t1 + (t == 41), e")
    outcome = cli("verify", core.manifest, "--json")
    found = outcome.json["first_difference"]
    assert (outcome.status, found["block"], found["step"], found["register"]) == (1, 0, 41, "e")
    assert "in block 0, step 41, in `e`" in cli("monitor", core.manifest, "--text", "abc").out


def test_bug_in_vhdl_is_named_by_its_signal(example):
    core, step, _ = plant(example, BUGS[-1], Random(1))
    found = difference(core.manifest)
    assert (found.block, found.step, found.register) == (0, step, "x")


def test_waveform_of_vhdl_has_its_signals_and_not_the_nets_between_gates(cli, example, tmp_path):
    core, _, _ = plant(example, BUGS[-1], Random(1))
    cli("hash", core.manifest, "--text", "a", "--link", "ports", "--trace", tmp_path / "x.vcd")
    names = [name for wave in read_waves(tmp_path / "x.vcd", "user") for name in wave.names]
    assert "x" in names
    assert not [name for name in names if re.search(r"\bn\d+$", name)]


@pytest.mark.parametrize(
    ("rounds", "block", "bug", "steps"),
    [
        (2, 1, 57, (57, 57)),
        pytest.param(1, 0, 0, (0, 0), marks=full),
        pytest.param(1, 0, 1, (1, 1), marks=full),
        pytest.param(1, 2, 63, (63, 63), marks=full),
        pytest.param(2, 0, 20, (20, 20), marks=full),
    ],
)
def test_core_that_keeps_its_state_in_another_way(example, rounds, block, bug, steps):
    core = example("block-sha256")
    shutil.copy(Path(__file__).with_name("unlike") / "sha256_unlike.v", core.folder)
    core.manifest.write_text(
        'algorithm = "sha256"\ninterface = "block"\ntop = "sha256_unlike"\n'
        'sources = ["sha256_unlike.v"]\ninclude = ["include"]\n'
        f"parameters = {{ ROUNDS = {rounds}, BLOCK = {block}, BUG = {bug} }}"
    )
    found = difference(core.manifest, bytes(range(150)))
    print(found.text)
    assert (found.block, found.step, found.last_step) == (block, *steps)
    assert found.register == "packed_state"


@full
def test_core_that_hides_every_second_round_gets_both_named(example):
    core = example("lwc-ascon")
    twice = "permute_once(permute_once(s, round), round + 4'd1 + 4'(round == 6))"
    core.edit("ascon_lwc.sv", "permute_once(s, round);", f"{twice};")
    core.edit("ascon_lwc.sv", "round <= round + 4'd1", "round <= round + 4'd2")
    core.edit("ascon_lwc.sv", "round == 11", "round == 10")
    found = difference(core.manifest)
    assert (found.step, found.last_step) == (6, 7)


@full
def test_masked_state_is_found_in_its_shares(example):
    core = example("masked-sha3")
    core.edit("masked_sha3.sv", "iota = 0;", "iota = 64'(lfsr == 8'h80) << 9;")
    found = difference(core.manifest)
    print(found.text)
    assert (found.block, found.step) == (0, 1)


def test_bit_interleaved_state_is_followed_past_its_first_step(example):
    core = example("axis-keccak")
    stored = """state_t state, stored;
    always_comb for (int i = 0; i < 1600; i++) state[i/64][i%64] = stored[i/64][i%2*32+i%64/2];
    function automatic state_t split(state_t a);
        for (int i = 0; i < 1600; i++) split[i/64][i%2*32+i%64/2] = a[i/64][i%64];
    endfunction"""
    faulty = "split(mixed(state) ^ 1600'(constant) ^ 1600'(round == 7));"
    core.edit("keccak_axis.sv", "state_t state;", stored)
    core.edit("keccak_axis.sv", "state <= absorbed;", "stored <= split(absorbed);")
    core.edit("keccak_axis.sv", "state <= mixed(state) ^ 1600'(constant);", f"stored <= {faulty}")
    core.edit("keccak_axis.sv", "{state, lane, given} <=", "{stored, lane, given} <=")
    found = difference(core.manifest)
    assert (found.block, found.step, found.register) == (0, 7, "stored")
    assert "bit-interleaved" in found.text


def test_right_state_and_wrong_output_names_no_step(cli, example):
    core = example("block-sha256")
    core.edit("sha256_block.v", "digest = chain", "digest = chain ^ 256'd4")
    outcome = cli("verify", core.manifest, "--link", "ports", "--json")
    assert outcome.json["first_difference"] is None
    assert "state is right to the end" in outcome.json["shortest_failure"]["hints"][0]


def test_core_that_agrees_with_the_model_against_the_file_is_said_to(cli, tmp_path):
    file = tmp_path / "typo.rsp"
    file.write_text(f"Len = 8\nMsg = 61\nMD = {'00' * 32}\n")
    outcome = cli("verify", "sha256", file)
    assert outcome.status == 1
    assert f"agrees with the model, and {file} does not" in outcome.out


def test_zero_fill_is_not_advised_where_it_mends_nothing(cli, example):
    core = example("axis-keccak")
    core.edit("keccak_axis.sv", "8'h06 : 8'h1f", "8'h06 : 8'h1e")
    outcome = cli("hash", core.manifest, "--text", "abc", "--link", "ports")
    assert "`zero_fill" not in outcome.err
    assert "block 0, step 0, in `state`" in outcome.err


def hints_for_a_spoiled_digest(core, message):
    """The core is right, as if only a board or a long run had given a wrong digest."""
    spec, message = find_core(str(core.manifest)), Message.of(message)
    right = model_digest(spec.algorithm, message)
    mismatch = Mismatch(spec, Link.PORTS, message, right, bytes(len(right)))
    assert mismatch.first_difference is None
    return "\n".join(mismatch.hints())


def test_nothing_is_advised_for_a_failure_that_does_not_come_again(example):
    hints = hints_for_a_spoiled_digest(example("axis-keccak"), b"abc")
    assert "the digest is right when the message is simulated again" in hints
    assert "`zero_fill" not in hints


def test_reason_is_given_when_no_step_can_be_named(timed, example, monkeypatch):
    assert "has only a reference function" in hints_for_a_spoiled_digest(timed, b"abc")
    core = example("axis-keccak")
    assert "too long to follow" in hints_for_a_spoiled_digest(core, bytes(9000))
    monkeypatch.setattr(recording, "_MOST_WAVEFORM_BYTES", 100)
    assert "no waveform to search" in hints_for_a_spoiled_digest(core, b"abc")


def test_build_that_is_over_its_budget_is_given_up_once(example, monkeypatch):
    builds = []

    def costly(*arguments):
        builds.append(arguments)
        raise OverBudgetError

    monkeypatch.setattr(recording, "record", costly)
    monkeypatch.setattr(finding, "_costly_builds", set())
    core = example("axis-keccak")
    for message in (b"a", b"b"):
        assert "too much time or memory" in hints_for_a_spoiled_digest(core, message)
    assert len(builds) == 1


def test_displays_of_a_core_do_not_flood_the_terminal(timed, capfd):
    timed.edit("timed.v", "endmodule", 'always @(posedge clk) $display("tick");\nendmodule')
    with Checker(str(timed.manifest), link="ports") as checker:
        checker.hash(bytes(1000))
    said = capfd.readouterr().err
    assert said.count("tick") == 10
    assert "CHECKER_DISPLAYS" in said
