"""Kobayashi et al.'s own measure: the time for 1024 bits through the classic link."""

from pathlib import Path

import msgspec

from benchmarks.synthesis_plan import ROUTED_LINK
from benchmarks.synthesis_tables import Row, ShippedFigures, gain, number, ratio, whole
from crypto_fpga.catalog import find_algorithm
from crypto_fpga.message import padded
from host import Checker
from host.results.published import kobayashi
from host.synthesis import Synthesis
from host.verify.known_answers import sample_message

MESSAGE_BITS = 1024
# The cycles for that message, by design hash.
CYCLES_FILE = Path(__file__).with_name("link_cycles.json")
ARCHITECTURES = ("best-link", "basic")


def counted_cycles() -> dict[str, int]:
    return msgspec.json.decode(CYCLES_FILE.read_bytes(), type=dict[str, int])


def count_cycles(figures: ShippedFigures) -> None:
    """Simulate those of the nine whose designs have no count yet."""
    known, counts = counted_cycles(), {}
    for name in kobayashi():
        for result in filter(None, map(figures.of(ROUTED_LINK, name).get, ARCHITECTURES)):
            if result.design_hash not in known:
                with Checker(result.core) as checker:
                    measured = checker.hash(sample_message(MESSAGE_BITS))
                known[result.design_hash] = measured.cycles.total
            counts[result.design_hash] = known[result.design_hash]
    CYCLES_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(counts)) + b"\n")


def paper_us(name: str) -> float:
    """From the paper's cycles and clock, since its printed time for Hamsi does not follow."""
    algorithm, row = find_algorithm(name), kobayashi()[name]
    size = sum(len(run) for run, _ in padded(algorithm, sample_message(MESSAGE_BITS)))
    further = (8 * size // algorithm.block_bits - 1) * int(row["cycles_per_block_with_interface"])
    return (int(row["total_cycles_with_interface"]) + further) / float(row["fmax_mhz"])


def gains(figures: ShippedFigures) -> dict[str, float | None]:
    found = {name: figures.of(ROUTED_LINK, name).get("best-link") for name in kobayashi()}
    return {name: ratio(paper_us(name), _us(result)) for name, result in found.items()}


def beside_the_paper(figures: ShippedFigures) -> list[Row]:
    headings = ["`best-link`", "Slices", "MHz", "Cycles", "µs", "Paper", "Paper over ours"]
    rows: list[Row] = [[*headings, "`basic`: slices", "MHz", "µs"]]
    for name, factor in gains(figures).items():
        tuned, basic = map(figures.of(ROUTED_LINK, name).get, ARCHITECTURES)
        if tuned and basic:
            rows.append(
                [
                    *(f"`{name}`", whole(tuned.slices), whole(tuned.fmax_mhz)),
                    whole(counted_cycles().get(tuned.design_hash)),
                    *(number(_us(tuned), ".2f"), number(paper_us(name), ".2f"), gain(factor)),
                    *(whole(basic.slices), whole(basic.fmax_mhz), number(_us(basic), ".2f")),
                ]
            )
    return rows


def _us(result: Synthesis | None) -> float | None:
    return ratio(counted_cycles().get(result.design_hash), result.fmax_mhz) if result else None
