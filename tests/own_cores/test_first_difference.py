"""A bug is planted at a known step, and `verify` must name that step."""

from random import Random

import pytest

from crypto_fpga.model import model_digest
from host import Checker, Message
from host.verify.diagnosis import Mismatch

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
