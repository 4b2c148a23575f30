"""Every core against digests from outside code, and against its own cycle formula."""

import pytest

from boards.cores import find_core
from crypto_fpga.catalog import algorithms
from crypto_fpga.message import output_blocks
from host import Checker, InputError, Link
from host.measurement import Scope
from host.synthesis.scopes import measure_scope
from host.verify import verify
from host.verify.known_answers import sample_message, shipped_vectors, sweep_vectors
from protocol.link import WIRED_LINKS
from tests.matrix import case, cases, generated_cores, written_cores

GENERIC_SAMPLE = ["sha256:x4", "jh256:x4", "blake32:x2-PPL4", "luffa256:x1-PPL2", "hamsi256:mu2"]
GENERIC_SAMPLE += ["ascon-xof128:x1-PPL2", "ascon-xof-v12:mu2", "sha3-384:fips202"]
# Each tuned design once or twice, not for every sibling that shares it.
TUNED = [
    f"{name}:best"
    for name in (
        *("sha256", "sha512-224", "keccak256", "shake128", "ascon-hash256", "ascon-xof128"),
        *("blake256", "jh256", "luffa256", "cubehash256-r2", "groestl256", "blake2s256", "sm3"),
    )
]
TUNED += ["sha3-256:fastest", "blake32:best"]
FOR_LINK = [
    f"{name}:best-link"
    for name in ("sha256", "shake128", "skein256-256-r2", "hamsi256", "echo256", "blake2b512")
]
QUICK = [
    *((f"{name}:basic", Link.CLASSIC) for name in algorithms()),
    *((name, Link.CLASSIC) for name in GENERIC_SAMPLE + TUNED + FOR_LINK),
    ("sha256:best-link", Link.TWO_CYCLE),
    ("luffa256:best", Link.STREAM),
    *(
        (f"{name}:basic", link)
        for name in ("sha256", "blake32", "hamsi256", "luffa256")
        for link in WIRED_LINKS
    ),
]
ON_LINKS = [*written_cores(WIRED_LINKS), *generated_cores(WIRED_LINKS)]
BEHIND_FIFOS = [*written_cores([Scope.FIFO]), *generated_cores([Scope.FIFO], turn=1)]


@pytest.mark.parametrize("core, link", cases(QUICK, ON_LINKS))
def test_core_passes_its_vectors_in_its_declared_cycles(core, link):
    with Checker(core, link=link) as checker:
        verdict = verify(checker)
        assert verdict.shortest is None, verdict.shortest.explain()
        assert verdict.passed >= 30

        algorithm, formula = checker.algorithm, checker.spec.architecture.cycles
        lengths = [0, algorithm.block_bits - 8, 3 * algorithm.block_bits]
        for result in checker.hash_many(map(sample_message, lengths)):
            cycles, blocks = result.cycles, result.padded_bits // algorithm.block_bits
            words = result.padded_bits // 16 + 4 * algorithm.needs_length
            assert cycles.input == link.cycles_per_word * words
            assert cycles.output == link.cycles_per_word * algorithm.digest_bits // 16
            declared = formula.busy_cycles(blocks, output_blocks(algorithm, algorithm.digest_bits))
            if link.overlaps:
                saved = declared - cycles.core
                assert 0 <= saved <= formula.overlap * blocks
            elif checker.spec.architecture.overlaps_link:
                assert cycles.total <= cycles.input + declared + cycles.output
            else:
                assert cycles.core == declared
                assert cycles.total == cycles.input + cycles.core + cycles.output


@pytest.mark.parametrize(
    "core, scope", cases([(core, Scope.FIFO) for core in GENERIC_SAMPLE + TUNED], BEHIND_FIFOS)
)
def test_core_behind_fifos_hashes_unequal_messages_side_by_side(core, scope):
    spec = find_core(core)
    speed = measure_scope(spec, scope)  # Raises on a wrong digest.
    formula = spec.architecture.cycles
    assert speed.streams == spec.architecture.streams
    assert speed.single_cycles_per_block >= formula.per_block - formula.overlap
    assert speed.cycles_per_block <= speed.single_cycles_per_block


@pytest.mark.full
@pytest.mark.parametrize("core", TUNED + GENERIC_SAMPLE + ["jh256:athanasiou"])
def test_core_alone_is_no_slower_than_behind_fifos(core):
    alone, behind = (measure_scope(find_core(core), scope) for scope in (Scope.CORE, Scope.FIFO))
    assert alone.cycles_per_block <= behind.cycles_per_block


@pytest.mark.parametrize(
    "core, cycles",
    [("sha256", 65), ("keccak256", 24), ("blake32:x1-PPL2", 21), ("luffa256:mu2", 4.5)],
)
def test_fifo_ports_load_while_the_core_hashes(core, cycles):
    assert measure_scope(find_core(core), Scope.FIFO).cycles_per_block == cycles


@pytest.mark.parametrize(
    "core, cycles",
    [("sha256:best", 144), ("keccak256:best", 25), ("jh256:best", 86), ("luffa256:best", 37)],
)
def test_a_tuned_core_starts_a_message_before_the_digest_before_it_has_left(core, cycles):
    counted = measure_scope(find_core(core), Scope.FIFO)
    assert counted.period_cycles == cycles < counted.latency_cycles


@pytest.mark.parametrize("core", ["sha256:best-link", "hamsi256:best-link", "shabal256:best-link"])
def test_best_link_hides_all_blocks_but_the_last_behind_the_link(core):
    with Checker(core) as checker:
        short, long = (each.cycles for each in checker.hash_many(map(sample_message, (0, 4096))))
    assert long.total - short.total == long.input - short.input


@pytest.mark.parametrize("name", [case(name == "blake32", name) for name in algorithms()])
def test_long_message(name):
    with Checker(name) as checker:
        verdict = verify(checker, shipped_vectors(checker.algorithm, long=True)[1:])
    assert (verdict.passed, verdict.failed) == (1, 0)


@pytest.mark.parametrize(
    "name", [case(name in ("sha256", "blake32", "luffa256"), name) for name in algorithms()]
)
def test_every_length_up_to_two_blocks(name):
    with Checker(name) as checker:
        verdict = verify(checker, [sweep_vectors(checker.algorithm)])
    step = 1 if checker.algorithm.partial_byte else 8
    assert (verdict.passed, verdict.failed) == (2 * checker.algorithm.block_bits // step + 1, 0)


# I_core and I_final of Kobayashi et al., Table 2; then cycles a block of Tillich et al., Table 1.
PUBLISHED_LIMITS = {
    "sha256": (65, 0),
    "skein256-256-r2": (21, 20),
    "cubehash256-r2": (16, 160),
    "blake32": (22, 0),
    "echo256": (99, 0),
    "groestl256-r2": (10, 10),
    "hamsi256": (4, 3),
    "shabal256": (63, 151),
    "luffa256": (9, 9),
    "bmw256": (2, None),
    "fugue256": (2, None),
    "jh256-r2": (39, None),
    "keccak256-r2": (24, None),
    "shavite256": (37, None),
    "simd256": (36, None),
}


@pytest.mark.parametrize("name", PUBLISHED_LIMITS)
def test_basic_core_is_no_slower_than_the_published_one(name):
    per_block, final = PUBLISHED_LIMITS[name]
    formula = find_core(name).architecture.cycles
    assert formula.per_block <= per_block
    assert final is None or formula.final <= final


@pytest.mark.parametrize(
    "core, reason", [("bmw256:x2", "cannot be unrolled"), ("sha256:mu99", "from 2 to 16")]
)
def test_impossible_architecture_is_refused_with_the_reason(core, reason):
    with pytest.raises(InputError, match=reason):
        find_core(core)
