"""Cores whose caller keeps the state, steps on plain ports, and Keccak at other rates."""

import pytest

from boards.cores import find_core
from crypto_fpga.catalog import find_algorithm
from crypto_fpga.model import model_digest
from host import Checker, InputError, Message
from host.studies.workloads.measure import measure_workload
from host.studies.workloads.workload import find_workload
from protocol.link import WIRED_LINKS

full = pytest.mark.full
GO = "pulse go; wait irq"
IN_PLACE = f"""byte_order = "little"
[steps]
first = "send state 0; {GO}"
block = "read rate 0; send rate 0; {GO}"
digest = "read 0"
more = "{GO}"
"""
WHOLE = f"""byte_order = "little"
[steps]
first = "send state 0; {GO}"
block = "read state 0; send state 0; {GO}"
digest = "read 0"
more = "read state 0; send state 0; {GO}"
"""
CHAIN = f"""parameters = {{ CHAIN = 1 }}
[steps]
start = "send state 0"
block = "send 4; {GO}"
digest = "read 0"
"""
RING = """pads = false
[ports]
start = "clear"
s_axis_tdata = "din"
s_axis_tvalid = "absorb"
s_axis_tready = "idle"
m_axis_tdata = "dout"
m_axis_tvalid = "idle"
m_axis_tready = "squeeze"
[steps]
block = "pulse go; wait until idle"
more = "wait idle; pulse go; pause 2"
"""
LATE = "hold_block = true\nparameters = { LATE = 1 }"


def case(name, core, cycles, marks=()):
    return pytest.param(core, cycles, id=name, marks=marks)


# The cycles are those of two blocks, and for a sponge of three blocks of output.
CORES = [
    case("permutation", ("permutation", "kept_permutation", "", "sponge_xof.py"), 4 * 3 + 3),
    case("squeezed digest", ("permutation", "kept_permutation", "", "sponge.py"), 4 * 3 + 1, full),
    case(
        "only done",
        ("permutation", "kept_permutation", "ports = { ready = 1 }", "sponge.py"),
        4 * 3 + 1,
        full,
    ),
    case(
        "held state",
        ("permutation", "kept_permutation", "hold_block = true", "sponge.py"),
        4 * 4,
        full,
    ),
    case("compression", ("compression", "kept_compression", "", "chain.py"), 2 * 3 + 1, full),
    case("held chain", ("compression", "kept_compression", LATE, "chain.py"), 2 * 4),
    # A write is one cycle, a read two, and the permutation three.
    case("rate on a bus", ("ram", "kept_ram", IN_PLACE, "sponge.py"), 4 + 6 + 4 * 3 + 5 * 2),
    case("state on a bus", ("ram", "kept_ram", WHOLE, "sponge_xof.py"), 4 + 36 + 12 + 10, full),
    case("chain on a bus", ("ram", "kept_ram", CHAIN, "chain.py"), 4 + 2 * (2 + 3) + 3 * 2, full),
    case("steps on a stream", ("axis", "kept_ring", RING, "sponge_xof.py"), 1 + 4 + 4 * 3 + 5),
]


@pytest.mark.parametrize(("core", "cycles"), CORES)
@pytest.mark.parametrize(
    "link", ["ports", *(pytest.param(each, marks=full) for each in WIRED_LINKS)]
)
def test_core_verifies_and_its_caller_adds_no_cycle(cli, toy, core, cycles, link):
    outcome = cli("verify", toy(*core), "--link", link)
    assert outcome.status == 0, outcome
    with Checker(toy(*core), link="ports") as checker:
        assert checker.hash(bytes(9)).cycles.total == cycles


@pytest.mark.parametrize("name", ["permutation", "held chain"])
def test_core_keeps_the_rules_of_its_protocol(cli, toy, name):
    [core] = (each.values[0] for each in CORES if each.id == name)
    outcome = cli("monitor", toy(*core), "--stalls", 0.6, "--seed", 2)
    assert outcome.status == 0, outcome.out


@full
def test_steps_come_between_the_blocks_of_a_block_core(cli, toy):
    lines = 'byte_order = "little"\nports = { block_bytes = "used" }\n'
    with Checker(toy("block", "blocks", lines, "xof.py"), link="ports") as checker:
        plain = checker.hash(bytes(16)).cycles.total
    core = toy("block", "blocks", f'{lines}[steps]\nblock = "wait !busy; pause 3"', "xof.py")
    assert cli("verify", core, "--link", "ports").status == 0
    with Checker(core, link="ports") as checker:
        assert checker.hash(bytes(16)).cycles.total == plain + 3 * 3


@pytest.mark.parametrize(
    ("core", "said"),
    [
        (("permutation", "kept_permutation", "", "chain.py"), "no plain sponge"),
        (("compression", "kept_compression", "", "sponge.py"), "no `initial_chain`"),
        (("ram", "kept_ram", WHOLE, "chain.py"), "needs a `send` of the block"),
        (("ram", "kept_ram", WHOLE.replace("pulse go", "pulse goo"), "sponge.py"), "mean go"),
        (("axis", "kept_ring", RING.replace("pulse go", "write 0 1"), "sponge.py"), "pulse PORT"),
    ],
)
def test_misfit_is_named(toy, core, said):
    with pytest.raises(InputError, match=said):
        Checker(toy(*core), link="ports")


def test_keccak_at_the_rate_1024_is_the_submissions_default():
    """Bouncy Castle's tests list these as the first bytes of its default Keccak."""
    algorithm = find_algorithm("Keccak256-Rate1024")
    fox = b"The quick brown fox jumps over the lazy dog"
    assert [model_digest(algorithm, Message.of(each)).hex() for each in (b"", fox)] == [
        "6753e3380c09e385d0339eb6b050a68f66cfd60a73476e6fd6adeb72f5edd7c6",
        "0bbe6afae0d7e89054085c1cc47b1689772c89a41796891e197d1ca1b76f2881",
    ]
    assert find_algorithm("sha3-256-rate1088") is find_algorithm("sha3-256")


@pytest.mark.parametrize("name", ["keccak512-rate448", "shake128-rate1000", "sha256-rate1024"])
def test_rate_that_the_function_cannot_have_is_refused(name):
    with pytest.raises(InputError, match="not defined at the rate"):
        find_algorithm(name)


@pytest.mark.parametrize("name", ["slh-dsa-sha2-128f", "slh-dsa-sha2-192f"])
def test_only_a_caller_that_restores_the_state_skips_the_common_block(toy, name):
    workload = find_workload(name)
    restores = find_core(toy("compression", "kept_compression", "", "sha256"))
    assert workload.on_cores([find_core("sha256")]) == workload
    for operation, counts in workload.on_cores([restores]).calls.items():
        before = workload.calls[operation]
        seeded = sum(before[each] for each in workload.common_block if each.algorithm == "sha256")
        saved = sum(
            shape.input_bytes * (before[shape] - counts[shape]) for shape in before + counts
        )
        assert (counts.total(), saved) == (before.total(), 64 * (seeded - 1))
        assert seeded > 0.8 * before.total()


@full
def test_workload_on_a_compression_core_has_half_the_compressions(example):
    core = example("block-sha256")
    [*_, plain] = measure_workload(find_workload("slh-dsa-sha2-128f"), [core.manifest], ["ports"])
    core.edit(
        "sha256_block.v", "output [255:0] digest", "input [255:0] chain_in, output [255:0] digest"
    )
    core.edit("sha256_block.v", "h} <= chain;", "h} <= chain_in; if (start) chain <= chain_in;")
    core.edit("core.toml", '"block"', '"compression"')
    core.edit("core.toml", "[ports]", '[ports]\nchain_out = "digest"')
    [*_, kept] = measure_workload(find_workload("slh-dsa-sha2-128f"), [core.manifest], ["ports"])
    assert kept.calls == plain.calls
    assert 0.5 < kept.permutations / plain.permutations < 0.53
    assert 0.5 < kept.cycles.total / plain.cycles.total < 0.53
