"""Which cores the shipped figures cover, on which targets and in which scopes."""

from collections.abc import Iterable, Sequence

from benchmarks.synthesis_public import like_scope
from crypto_fpga.catalog import architectures, find_algorithm
from host.measurement import Scope
from host.results.published import kobayashi, tillich
from host.synthesis import Request

FINALISTS = ("blake256", "groestl256", "jh256", "keccak256", "skein512-256")
# Those of Gaj's comparison whose public cores route well on ECP5.
CONTEST = ("sha256", "keccak256", "jh256", "blake256", "luffa256", "cubehash256-r2")
IN_USE = (
    *("sha256", "sha384", "sha512", "sha3-256", "sha3-512", "shake128", "shake256"),
    *("ascon-hash256", "ascon-xof128", "blake2s256", "blake2b512", "sm3"),
)
# The tuned cores that have no public one to meet, and what they must beat.
UNMATCHED = ("groestl256:best", "skein512-256:best", "skein512-256:basic", "skein512-256:fold-v4")
# Those whose LUT boundaries would cost the most on a family with six-input LUTs.
ON_WIDE_LUTS = ("keccak256", "jh256")
# Of the finalists, at 0.18 um: enough to span their range of areas.
PLOTTED = ("basic", "best-asic", "pq-shared", "fold-h2", "fold-v2", "fold-v8")
# Their `basic` cores are too slow to route behind the link.
NOT_ROUTED = ("simd256", "keccak256-r2")

KOBAYASHI_AREA = Request("xc5v", Scope.LINK)
TILLICH_AREA = Request("asic180", Scope.CORE)
ROUTED_LINK = Request("ecp5", Scope.LINK)
ROUTED_FIFO = Request("ecp5", Scope.FIFO)
ASIC_FIFO = Request("asic180", Scope.FIFO)
LOW_AREA = Request("xc3s", Scope.FIFO)

Entry = tuple[str, Request]


def round_two() -> list[str]:
    """SHA-256 and the round-two candidates at 256 bits, but BMW, which is slow to map to LUTs."""
    names = [name for name in tillich() if find_algorithm(name).digest_bits == 256]
    return [name for name in names if name != "bmw256"]


def like_public(algorithm: str, target: str) -> Request:
    return Request(target, like_scope(algorithm))


def plan() -> list[Entry]:
    """Every core to synthesise, with its request; the quick ones first."""
    routed = [name for name in (*round_two(), "ascon-hash256") if name not in NOT_ROUTED]
    entries = [
        *_each(tillich(), ["tillich"], TILLICH_AREA),
        *_each(FINALISTS, ["low-area"], LOW_AREA),
        *_each(round_two(), ["basic"], KOBAYASHI_AREA),
        *_like_public(ON_WIDE_LUTS, ["best"], "xc7"),
        *_like_public(CONTEST, ["best-asic"], "asic180"),
        *_like_public(CONTEST, ["best", "fastest"], "ecp5"),
        *_each(IN_USE, ["best", "fastest"], ROUTED_FIFO),
        *((core, ROUTED_FIFO) for core in UNMATCHED),
        *_each([*IN_USE, *kobayashi()], ["best-link"], ROUTED_LINK),
        *_each(routed, ["basic"], ROUTED_LINK),
        *((core, ASIC_FIFO) for name in FINALISTS for core in _listed(name, PLOTTED)),
    ]
    return list(dict.fromkeys(entries))


def _each(names: Iterable[str], wanted: Sequence[str], request: Request) -> list[Entry]:
    return [(f"{name}:{each}", request) for name in names for each in wanted]


def _like_public(names: Sequence[str], wanted: Sequence[str], target: str) -> list[Entry]:
    return [entry for name in names for entry in _each([name], wanted, like_public(name, target))]


def _listed(name: str, wanted: Sequence[str]) -> list[str]:
    return [
        f"{name}:{each.name}" for each in architectures(find_algorithm(name)) if each.name in wanted
    ]
