"""The iterative core, with its tables cut to the shape of block RAMs."""

from typing import Any

from crypto_fpga.architectures.iterative import IterativeCore
from crypto_fpga.word import Word

BLOCK_RAM_PORTS = 2


class TBoxCore(IterativeCore):
    """Has a copy of a table for every two lookups, where other cores let all share one."""

    def _lower(self, word: Word, operands: list[Any]) -> Any:
        result = super()._lower(word, operands)
        if (
            word.op == "lookup"
            and len(self._roms[word.detail, word.width].ports) == BLOCK_RAM_PORTS
        ):
            del self._roms[word.detail, word.width]
        return result
