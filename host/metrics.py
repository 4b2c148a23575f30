"""Equations 7 to 11 of Kobayashi et al. With clocks in MHz, they give Mbit/s and microseconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LatencyTerms:
    """The cycles that make up a message's latency.

    i_in, i_core   : For each block: loading it, and hashing it.
    i_final, i_out : Once: finalising, and reading the digest.
    i_length       : Once: sending the message length, or a header. The paper counts it in `i_in`.
    i_squeeze, i_fetch : Only of an extendable output, for each further output block: computing it,
                     and reading it. `i_final` and `i_out` are for the default length of output.

    Without a busy wire, `i_core`, `i_final` and `i_squeeze` are unknown.
    """

    i_in: int | float
    i_core: int | float | None
    i_final: int | float | None
    i_out: int | float
    i_length: int | float | None = 0
    i_squeeze: int | float | None = None
    i_fetch: int | float | None = None

    def total_cycles(self, blocks: int, squeezes: int = 0, fetches: float = 0) -> float | None:
        """Equation 7. It holds for a link on which moving words does not overlap hashing.

        Beyond the default output, `squeezes` output blocks are computed and `fetches` are read.
        The last may be read in part.
        """
        core = self.core_cycles(blocks, squeezes)
        if core is None or self.i_length is None:
            return None
        output = self.i_out + fetches * (self.i_fetch or 0)
        return self.i_length + blocks * self.i_in + core + output

    def core_cycles(self, blocks: int, squeezes: int = 0) -> float | None:
        """The denominator of equation 11."""
        if self.i_core is None or self.i_final is None:
            return None
        return blocks * self.i_core + self.i_final + squeezes * (self.i_squeeze or 0)

    def to_json(self) -> dict[str, float | None]:
        absent = ("i_squeeze", "i_fetch") if self.i_fetch is None else ()
        return {name: value for name, value in vars(self).items() if name not in absent}


def throughput_mbps(bits: float, cycles: float | None, clock_mhz: float | None) -> float | None:
    """Equations 8 and 11 for a message's bits and cycles; equation 10 for those of one block."""
    return bits * clock_mhz / cycles if cycles and clock_mhz else None


def latency_us(cycles: float | None, clock_mhz: float | None) -> float | None:
    """Equation 9, in which the padded length cancels."""
    return cycles / clock_mhz if cycles is not None and clock_mhz else None
