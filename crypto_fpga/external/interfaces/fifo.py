"""`fifo`: GMU's FIFO ports."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from crypto_fpga.external.framings import UserFraming, WordFraming
from crypto_fpga.external.header import Header, read_header
from crypto_fpga.external.interfaces.interface import (
    ADAPTED_KEYS,
    Cycles,
    Interface,
    Limit,
    Problems,
    Wired,
    whole_words_in_block,
    word_keys,
)
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.roles import OUTPUT_LENGTHS, Channels, Role, optional
from crypto_fpga.external.steps import Program
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message


@dataclass(frozen=True, kw_only=True)
class GmuFraming(WordFraming):
    """One segment: a header, and the message.

    Without `fields` the header is the second round's: the padded length with bit 0 set for "last",
    and then the length.
    """

    fields: Header | None = None
    mode: int = 0

    @property
    def header_bytes(self) -> int:
        return self.port_bytes * (1 if self.fields else 2)

    def refusal(self, message: Message) -> str | None:
        if not self.fields and self.size(message) >> 8 * self.port_bytes:
            return f"A {8 * self.port_bytes}-bit header cannot announce {self.size(message)} bits."
        return super().refusal(message)

    def _pieces(self, message: Message) -> Iterator[bytes]:
        words = [self.size(message) | 1, self._bare(message).bits]
        if self.fields:
            values = self._quantities(message) | {"last": 1, "mode": self.mode}
            word_bits = 8 * self.port_bytes
            words = [sum(values[each.name] << each.place(word_bits).start for each in self.fields)]
        yield b"".join(word.to_bytes(self.port_bytes) for word in words)
        yield from super()._pieces(message)


class Fifo(Interface):
    name = "fifo"
    channels = Channels("din", "dout", ("src_read",), ("dst_write",))
    adapter = "crypto_fpga.external.adapters.headed:GmuPorts"
    keys = {"header": (str, dict), "whole_bytes": (bool,), **ADAPTED_KEYS}
    # Published cores count on FIFOs that never run empty or full.
    stalls = False
    has_full_flag = True
    port_words = {"din": ["d_?in"], "dout": ["d_?out"]}

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        return {"header": read_header(keys.get("header", "round2"))}

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        return options["header"] is not None

    def variables(self, manifest: Manifest) -> set[str]:
        return {field.name for field in _header(manifest)}

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        return [
            Role("din", True, (32, 64)),
            Role("src_ready", True),
            Role("src_read", False),
            Role("dout", False, (32, 64)),
            Role("dst_ready", True),
            Role("dst_write", False),
            *OUTPUT_LENGTHS,
            *optional(True, "output_last"),
        ]

    def size_problems(self, core: Wired) -> Iterator[str]:
        if not _header(core.manifest):
            yield from whole_words_in_block(core)
        for field in _header(core.manifest):
            bits, highest_mode = field.place(core.in_bits), max(core.manifest.modes, default=0)
            if bits.stop > core.in_bits:
                yield f"`{field.name}` in `header` is outside the {core.in_bits} bits of a word."
            if field.name == "mode" and highest_mode >> len(bits):
                yield f"The mode {highest_mode} does not fit its {len(bits)} bits in `header`."

    def framing(self, core: Wired) -> UserFraming:
        # A header keeps its byte order, so the host turns the rest round, and not wires.
        own = {"fields": core.manifest.options["header"], "mode": core.manifest.mode}
        return GmuFraming(core.algorithm, False, *core.swaps, **word_keys(core) | own)

    def limits(self, core: Wired) -> Iterator[Limit]:
        yield from super().limits(core)
        for field in _header(core.manifest):
            if field.name not in ("last", "mode"):
                bits = len(field.place(core.in_bits))
                yield field.name, (1 << bits) - 1, f"its field in the header has {bits} bits"

    def needs_reset(self, core: Wired) -> bool:
        # Headers are not shared, and only a reset shows the gateware where one begins.
        return super().needs_reset(core) or bool(core.manifest.masking.input_shares)

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        for cycle, now in enumerate(cycles[1:]):
            if now["src_read"] and now["src_ready"]:
                yield cycle, "{src_read} is high while {src_ready} says that there is no word."
            if now["dst_write"] and now["dst_ready"]:
                yield cycle, "{dst_write} is high while {dst_ready} says that there is no room."

    def likely_keys(self, ports: dict[str, Any]) -> list[dict[str, Any]]:
        return [{}, {"header": "round3"}]


def _header(manifest: Manifest) -> Header:
    return manifest.options["header"] or ()
