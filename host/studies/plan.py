"""What to measure on each core, and its limits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from crypto_fpga.message import Message
from host.results.lengths import MAX_LENGTHS
from host.studies.mix_file import read_mix
from host.studies.traffic import Mix, parse_packets
from protocol.errors import InputError
from protocol.link import WIRED_LINKS, Link

Item = TypeVar("Item")

# The lengths of Kobayashi's Figures 16 and 17, and the packets that routers are tested with.
DEFAULT_LENGTHS = "128,256,384,512,1024"
DEFAULT_PACKETS = "40,576,1500,imix"

MAX_MESSAGE_BITS = 1 << 30
MAX_SWEEP_BITS = 1 << 36
# Every digest is kept.
MAX_SWEEP_OUTPUT_BITS = 1 << 31
MAX_MIXES = 1000
MAX_MEASUREMENTS = 2_000_000

# A piece takes about a second: small enough to show progress, large enough to keep the link busy.
_PIECE_LENGTHS = 500
_PIECE_BITS = 1 << 23
_PIECE_MIXES = 10


@dataclass(frozen=True)
class Plan:
    """Message lengths in bits, and packet mixes. A core's `Profile` is always measured.

    `output_bits` is asked of an extendable output for all of them; by default its usual length.
    """

    lengths: Sequence[int] = ()
    mixes: Sequence[Mix] = ()
    output_bits: int | None = None

    def __post_init__(self) -> None:
        if len(self.lengths) > MAX_LENGTHS or len(self.mixes) > MAX_MIXES:
            raise InputError(f"A study has at most {MAX_LENGTHS} lengths and {MAX_MIXES} mixes.")
        if not all(0 <= bits <= MAX_MESSAGE_BITS for bits in self.lengths):
            raise InputError(
                f"A length runs from 0 to {MAX_MESSAGE_BITS} bits. `checker hash` takes more."
            )
        if sum(self.lengths) > MAX_SWEEP_BITS:
            raise InputError(
                f"The lengths add up to more than {MAX_SWEEP_BITS >> 33} GiB. Take a larger step."
            )
        # A message knows how much output it may ask for.
        Message.of(b"").with_output(self.output_bits)
        messages = len(self.lengths) + sum(len(mix.packets) for mix in self.mixes)
        if messages * (self.output_bits or 0) > MAX_SWEEP_OUTPUT_BITS:
            raise InputError(
                f"The outputs add up to more than {MAX_SWEEP_OUTPUT_BITS >> 23} MiB. "
                "Take fewer messages, or a shorter output."
            )

    def pieces(self) -> list["Plan"]:
        """Parts that can run side by side, each stored as soon as it ends."""
        runs = _runs_of(self.lengths, self.output_bits or 0)
        pieces = [replace(self, lengths=lengths, mixes=()) for lengths in runs]
        pieces += [
            replace(self, lengths=(), mixes=some) for some in batches(self.mixes, _PIECE_MIXES)
        ]
        return pieces or [self]


def packet_plan(
    packets: str | None,
    files: Sequence[Path] = (),
    hmac: bool = False,
    output_bits: int | None = None,
) -> Plan:
    """Sizes like `40,imix` and the mixes in CSV files; with neither, `DEFAULT_PACKETS`."""
    mixes = parse_packets(packets or ("" if files else DEFAULT_PACKETS))
    mixes = list(dict.fromkeys([*mixes, *map(read_mix, files)]))
    if hmac:
        mixes += [mix.with_hmac() for mix in mixes]
    return Plan(mixes=mixes, output_bits=output_bits)


def parse_links(texts: Iterable[str]) -> list[Link]:
    """The links of lists like `classic,stream`, or `all`."""
    links: list[Link] = []
    for name in ",".join(texts).lower().replace(",", " ").split():
        if name != "all" and name not in list(Link):
            raise InputError(f"Unknown link {name!r}. Choose from: {', '.join(Link)}, all.")
        links += WIRED_LINKS if name == "all" else [Link(name)]
    return list(dict.fromkeys(links))


def batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _runs_of(lengths: Sequence[int], output_bits: int) -> Iterator[list[int]]:
    run: list[int] = []
    size = 0
    for bits in lengths:
        run.append(bits)
        size += bits + output_bits
        if len(run) == _PIECE_LENGTHS or size >= _PIECE_BITS:
            yield run
            run, size = [], 0
    if run:
        yield run
