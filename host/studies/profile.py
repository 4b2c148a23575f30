"""What a further block costs, and what is spent once a message, read from the counters."""

from collections.abc import Callable
from dataclasses import dataclass

from crypto_fpga.message import Message
from host.checker import Checker
from host.measurement import Cycles
from host.metrics import LatencyTerms
from host.results.published import TABLE_BITS
from host.verify.known_answers import sample_message
from protocol.link import WIRED_LINKS

# The slope from N to N + 1 blocks, averaged over twelve values of N in case a core's blocks do not
# all take equally long. It starts late enough for the stream link's registers to have filled.
# The shorter spans are for a user's core that cannot take so much at once.
SLOPE_BLOCKS = ((4, 16), (4, 8), (2, 4), (1, 2))


@dataclass(frozen=True)
class Profile:
    """All that one row of Kobayashi's Table 2 needs.

    cycles_per_block : For each further block, with the interface: I_in + I_core, or less when
                       loading overlaps hashing.
    one_block_cycles : The same line, followed down to one block.
    table_cycles     : The counters for a message of `TABLE_BITS`.
    cycles_per_output_block : For each further block of an extendable output, with the interface.
    """

    block_bits: int
    terms: LatencyTerms
    cycles_per_block: float
    one_block_cycles: float
    table_cycles: Cycles
    cycles_per_output_block: float | None = None


def measure_profile(checker: Checker) -> Profile:
    block_bits = checker.algorithm.block_bits

    def of_blocks(blocks: int) -> Message:
        return sample_message(blocks * block_bits)

    span = _span(checker, of_blocks) or SLOPE_BLOCKS[-1]
    short, long, table = checker.hash_many([*map(of_blocks, span), sample_message(TABLE_BITS)])
    blocks = short.padded_bits // block_bits
    block = _slopes(span, short.cycles, long.cycles)
    output_block = _output_slopes(checker)

    # A core that pads is sent only the blocks of the message.
    sent_blocks = span[0] if checker.spec.pads else blocks
    i_core = i_final = None
    if "core" in block and short.cycles.core is not None:
        i_core, i_final = _tidy(block["core"]), _tidy(short.cycles.core - blocks * block["core"])
    terms = LatencyTerms(
        i_in=_tidy(block["input"]),
        i_core=i_core,
        i_final=i_final,
        i_out=short.cycles.output,
        i_length=_header_cycles(short.cycles.input - sent_blocks * block["input"]),
        i_squeeze=output_block.get("core"),
        i_fetch=output_block.get("output"),
    )
    return Profile(
        block_bits,
        terms,
        cycles_per_block=_tidy(block["total"]),
        one_block_cycles=_tidy(short.cycles.total - (blocks - 1) * block["total"]),
        table_cycles=table.cycles,
        cycles_per_output_block=output_block.get("total"),
    )


def _output_slopes(checker: Checker) -> dict[str, float]:
    """For a further block of output. Empty unless the output extends."""
    output_block = checker.algorithm.output_block_bits

    def asking(blocks: int) -> Message:
        return sample_message(TABLE_BITS).with_output(blocks * (output_block or 0))

    if not output_block or not (span := _span(checker, asking)):
        return {}
    short, long = checker.hash_many(map(asking, span))
    return {name: _tidy(each) for name, each in _slopes(span, short.cycles, long.cycles).items()}


def _span(checker: Checker, message: Callable[[int], Message]) -> tuple[int, int] | None:
    """The widest that the core can take, and if possible one in which `core` is counted."""
    spec, is_wired = checker.spec, checker.setup.link in WIRED_LINKS
    taken = [span for span in SLOPE_BLOCKS if not any(spec.refusal(message(n)) for n in span)]
    counted = [span for span in taken if not is_wired or spec.counts_core(message(span[1]))]
    return next(iter(counted or taken), None)


def _slopes(span: tuple[int, int], short: Cycles, long: Cycles) -> dict[str, float]:
    """What each counter that is known gains with a block."""
    return {
        name: (more - fewer) / (span[1] - span[0])
        for name, fewer, more in zip(Cycles._fields, short, long)
        if fewer is not None and more is not None
    }


def _header_cycles(beyond_blocks: float) -> float | None:
    """Unknown for a core that takes its first block faster than the others, which hides them."""
    cycles = _tidy(beyond_blocks)
    return cycles if cycles >= 0 else None


def _tidy(cycles: float) -> float:
    return round(cycles) if round(cycles, 4) == round(cycles) else round(cycles, 4)
