"""Equations 7 to 11 of Kobayashi et al. With clocks in MHz, they give Mbit/s and microseconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terms:
    """The cycles that make up a message's latency.

    i_in, i_core   : For each block: loading it, and hashing it.
    i_final, i_out : Once: finalising, and reading the digest.
    i_length       : Once: sending the message length. The paper counts such words in `i_in`.

    Without a busy wire, `i_core` and `i_final` are unknown.
    """

    i_in: float
    i_core: float | None
    i_final: float | None
    i_out: float
    i_length: float = 0

    def total_cycles(self, blocks: int) -> float | None:
        """Equation 7. It holds for a link on which loading does not overlap hashing."""
        core = self.core_cycles(blocks)
        return None if core is None else self.i_length + blocks * self.i_in + core + self.i_out

    def core_cycles(self, blocks: int) -> float | None:
        """The denominator of equation 11."""
        if self.i_core is None or self.i_final is None:
            return None
        return blocks * self.i_core + self.i_final


def throughput_mbps(bits: float, cycles: float | None, clock_mhz: float | None) -> float | None:
    """Equations 8 and 11 for a message's bits and cycles; equation 10 for those of one block."""
    return bits * clock_mhz / cycles if cycles and clock_mhz else None


def latency_us(cycles: float | None, clock_mhz: float | None) -> float | None:
    """Equation 9, in which the padded length cancels."""
    return cycles / clock_mhz if cycles is not None and clock_mhz else None
