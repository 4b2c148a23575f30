"""The schedule of the serial cores. Nothing here imports Migen."""

from dataclasses import dataclass

from crypto_fpga.architecture import CycleFormula

# The column, and the diagonal, in each slot.
COLUMNS = (2, 1, 3, 0)
DIAGONALS = (1, 2, 0, 3)
HALF_ROUNDS = 28


@dataclass(frozen=True)
class Timing:
    """Times are in cycles, from the one in which a slot's first sum a + b is formed.

    streams        : One message or two.
    clocked_tables : A register follows the message table, as in a block RAM.
    """

    streams: int
    clocked_tables: bool

    @property
    def gap(self) -> int:
        """Registers between an XOR and its sum."""
        return self.streams - 1

    @property
    def period(self) -> int:
        """Cycles of a pass."""
        return 4 * self.streams + 1

    @property
    def last_xor_time(self) -> int:
        """When G makes its second d."""
        return 3 + 2 * self.gap

    @property
    def lead(self) -> int:
        """How far the sequencer runs ahead of the datapath.

        This also lets a block overwrite the one before in the message table, a word a cycle:
        each word arrives after the old one's last use and before its own first.
        """
        return 4 + self.clocked_tables

    @property
    def fold_cycles(self) -> int:
        """From the start of a chain pass until h is written."""
        return self.lead + self.period + 1

    @property
    def cycles(self) -> CycleFormula:
        closing = 1 + self.fold_cycles
        # In the order of the slots, the digest's words take five passes to come by. The last is
        # in slot 2, and reaches the port three cycles after its time 0.
        digest = 4 * self.period + 3 + self.lead + 3 - self.fold_cycles
        return CycleFormula((HALF_ROUNDS + 1) * self.period + closing, digest, overlap=closing)
