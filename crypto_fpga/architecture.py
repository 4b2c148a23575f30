"""What is known about a core before it is built. Nothing here imports Migen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from crypto_fpga.hash_function import HashFunction

if TYPE_CHECKING:
    from crypto_fpga.core import Core


@dataclass(frozen=True)
class CycleFormula:
    """The cycles for which a core declares itself busy. Tests compare it with the counters.

    per_block : I_core, for a block that finds the core idle.
    final     : I_final, and whatever else is spent once a message.
    overlap   : Cycles of `per_block` that are saved when the next block is already waiting.
    per_output_block : The cost of each block of an extendable output after its first.
    """

    per_block: int
    final: int = 0
    overlap: int = 0
    per_output_block: int = 0

    def busy_cycles(self, blocks: int, output_blocks: int = 1) -> int:
        return blocks * self.per_block + self.final + (output_blocks - 1) * self.per_output_block


@dataclass(frozen=True)
class Architecture:
    """One way to build an algorithm.

    cycles   : For one message. `None` for a user's core, which declares nothing.
    streams  : Messages in flight.
    variants : The algorithms of a core that chooses among several at `init`, in their order.
    asic_clock_mhz : If set, standard cells are chosen for this clock, and not for the highest.
    is_external : Its source is outside this package, so only its Verilog tells whether it changed.
    is_masked : It has `Masks`, whose generator wants a seed.
    overlaps_messages : A lane needs `init` only once. It may take a message while the digest of the
               one before is due: see `Lane`.
    overlaps_link : On `classic` and `two-cycle` too, the core works while words arrive.
    """

    name: str
    summary: str
    build: Callable[[], Core]
    cycles: CycleFormula | None
    streams: int = 1
    variants: Sequence[HashFunction] = ()
    uses_block_ram: bool = False
    uses_dsp: bool = False
    is_external: bool = False
    asic_clock_mhz: float | None = None
    overlaps_messages: bool = False
    is_masked: bool = False
    overlaps_link: bool = False

    def as_best_link(self) -> Architecture:
        """The same core as `best-link`."""
        summary = f"as {self.name}, working while the link's words arrive"
        return replace(self, name="best-link", summary=summary, overlaps_link=True)


def deferred(path: str, *arguments: Any, **options: Any) -> Callable[[], Core]:
    """A `build` that imports `module:Class` when it is called, since Migen is slow to import."""
    return lambda: resolve_name(path)(*arguments, **options)
