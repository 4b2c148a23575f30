"""A core behind AXI4-Stream ports, with its padding in hardware."""

from collections.abc import Sequence

from migen import Signal

from crypto_fpga.core import Shortcut
from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.fifo import FifoInterface
from crypto_fpga.interfaces.padder import Padder
from crypto_fpga.interfaces.padder_rule import padding_rule
from crypto_fpga.word import Word, any_of, cat, mux, select

OUTPUT_BYTES_BITS = 32


class AxisInterface(Circuit):
    """AXI4-Stream ports in front of `fifo`. A beat moves when tvalid and tready are high.

    s_axis_*     : The message, unpadded, first byte in the low bits. Only the beat with tlast may
                   have bits of tkeep low, from the top. Only the empty message has none high.
    m_axis_*     : The digest, in the same form. Unless the core overlaps messages and its
                   digests have one length, the next is taken only after its last beat.
    output_bytes : in  Bytes of output to give, at least 1. There only if the output extends.
                   Steady from a message's first beat to its last.
    variant      : in  Which algorithm, if the core has several. Steady from the reset or the last
                   digest to the next.
    """

    def __init__(
        self,
        fifo: FifoInterface,
        variants: Sequence[HashFunction],
        shortcut: Shortcut | None = None,
    ):
        super().__init__()
        source, sink = _stream(len(fifo.din)), _stream(len(fifo.dout))
        self.inputs = {f"s_axis_{name}": source[name] for name in source if name != "tready"}
        self.outputs = {f"m_axis_{name}": sink[name] for name in sink if name != "tready"}
        self.inputs["m_axis_tready"], self.outputs["s_axis_tready"] = (
            sink["tready"],
            source["tready"],
        )
        if any(each.output_block_bits for each in variants):
            self.inputs["output_bytes"] = Signal(OUTPUT_BYTES_BITS)
        if len(variants) > 1:
            self.inputs["variant"] = fifo.variant

        # # #

        rules = [padding_rule(each) for each in variants]
        padder = Padder(rules, len(fifo.din), fifo.clear, fifo.variant, variants[0].needs_length)
        self.submodules += padder
        word = self.read(padder.word)
        if shortcut:
            padder.offer(shortcut)
        else:
            # The word goes straight into a register, which would get a reset net for each byte.
            word = word.boundary()
        self.drive(fifo.din, word)
        self.drive(padder.data, self.read(source["tdata"]).swap_bytes())
        self.comb += [
            padder.keep.eq(source["tkeep"]),
            padder.ends.eq(source["tlast"]),
            padder.valid.eq(source["tvalid"]),
            padder.ready.eq(fifo.din_ready),
            source["tready"].eq(fifo.din_ready & ~padder.pads),
            fifo.din_last.eq(padder.last),
            fifo.din_valid.eq(source["tvalid"] | padder.pads),
            fifo.lane.length.eq(padder.length),
        ]
        self._add_output(fifo, variants, sink, self.read(padder.pads))

    def _add_output(
        self,
        fifo: FifoInterface,
        variants: Sequence[HashFunction],
        sink: dict[str, Signal],
        has_message: Word,
    ) -> None:
        size = len(fifo.dout) // 8
        wanted = self._wanted_bytes(self.read(fifo.variant), variants, size)
        offered, accepted = self.read(fifo.dout_valid), self.read(sink["tready"])
        gives = offered & accepted
        rest = wanted[: (size - 1).bit_length()]
        if wanted.value is None:
            is_last = self._count_down(wanted, rest.width, has_message, gives)
        else:
            is_last = self.read(fifo.ends_digest)
        if rest.value is None:
            rest = self.delay(rest, "bytes_left", ~has_message)

        # A core of several sizes hands out its longest digest. What is not wanted of it is dropped.
        drops = Word(0, 1)
        if hasattr(fifo, "dout_last"):
            self.drive(fifo.dout_last, is_last)
        elif len({each.digest_bits for each in variants}) > 1:
            drops = self.register(1, "drops")
            self.update(drops, has_message & (drops | (gives & is_last)))

        lacks = [is_last & any_of(rest.equals(n) for n in range(1, k + 1)) for k in range(size)]
        self.drive(sink["tdata"], self.read(fifo.dout).swap_bytes())
        self.drive(sink["tkeep"], ~cat(*reversed(lacks)))
        self.drive(sink["tlast"], is_last)
        self.drive(sink["tvalid"], offered & ~drops)
        self.drive(fifo.dout_ready, accepted | drops)

    def _count_down(self, wanted: Word, byte_bits: int, has_message: Word, gives: Word) -> Word:
        """Whether this beat is the last of `wanted` bytes, which are read until `has_message`."""
        asked, has_rest = wanted[byte_bits:], ~wanted[:byte_bits].equals(0)
        beats, is_last = self.register(asked.width, "beats_left"), self.register(1, "tlast")

        def is_one_beat(whole: Word, partial: Word, more: int) -> Word:
            return mux(partial, whole.equals(more), whole.equals(more + 1))

        enable = ~has_message | gives
        self.update(beats, mux(has_message, beats - 1, asked), enable)
        later = is_one_beat(beats, self.delay(has_rest, "has_rest", ~has_message), 1)
        self.update(is_last, mux(has_message, later, is_one_beat(asked, has_rest, 0)), enable)
        return is_last

    def _wanted_bytes(self, variant: Word, variants: Sequence[HashFunction], size: int) -> Word:
        asked = self.inputs.get("output_bytes")
        longest = max(2 * size, *(each.digest_bits // 8 for each in variants))
        bits = longest.bit_length() if asked is None else OUTPUT_BYTES_BITS
        lengths = [
            self.read(asked)
            if asked is not None and each.output_block_bits
            else Word(each.digest_bits // 8, bits)
            for each in variants
        ]
        return select(variant, lengths)


def _stream(width: int) -> dict[str, Signal]:
    widths = {"tdata": width, "tkeep": width // 8, "tlast": 1, "tvalid": 1, "tready": 1}
    return {name: Signal(bits) for name, bits in widths.items()}
