"""In front of a core: the descriptor query (`protocol/descriptor.py`) and the wire test."""

from typing import Any

from migen import Cat, If, Instance, Module, Mux, Record, Signal

from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.verilog import Design, emit
from crypto_fpga.word import Word
from protocol.descriptor import DESCRIPTOR_BYTES, Descriptor
from protocol.link import CONDUCTORS, LAYOUT, MIRROR, WORD_BITS, WORD_BYTES

ROM_MODULE = "descriptor_rom"
_WORDS = DESCRIPTOR_BYTES // WORD_BYTES


class DescriptorResponder(Module):
    """Pass the link through to `inner` without delay, unless `init` and `fetch` are both high.

    pins : The link. During a query the core sees neither wire, and a word leaves every other cycle.
           During reset the outputs follow `protocol.link.MIRROR`.

    With `is_fast`, the word passes a register, since its table would limit a fast core's clock.
    """

    def __init__(self, inner: Any, is_fast: bool = False):
        pins: Any = Record(LAYOUT, name="pin")
        self.pins = pins

        # # #

        query, answering, ack = Signal(), Signal(), Signal()
        address, word = Signal(max=_WORDS), Signal(WORD_BITS)
        # The descriptor holds the hash of this Verilog, so it cannot stand in the same file.
        word_ahead = Signal(WORD_BITS) if is_fast else word
        self.specials += Instance(ROM_MODULE, i_address=address, o_word=word_ahead)
        if is_fast:
            self.sync += word.eq(word_ahead)
        self.sync += [
            answering.eq(query),
            ack.eq(query & ~ack),
            If(~query, address.eq(0)).Elif(ack, address.eq(address + 1)),
        ]
        self.comb += [
            query.eq(pins.init & pins.fetch),
            inner.rst_n.eq(pins.rst_n),
            inner.init.eq(pins.init & ~query),
            inner.fetch.eq(pins.fetch & ~query),
            inner.load.eq(pins.load),
            inner.eom.eq(pins.eom),
            inner.idata.eq(pins.idata),
            pins.ack.eq(Mux(pins.rst_n, Mux(answering, ack, inner.ack), self._mirror("ack"))),
            pins.odata.eq(
                Mux(pins.rst_n, Mux(answering, word, inner.odata), self._mirror("odata"))
            ),
            pins.busy.eq(Mux(pins.rst_n, inner.busy, self._mirror("busy"))),
        ]

    def _mirror(self, output: str) -> Any:
        pin = {
            name: getattr(self.pins, each.wire.name)[each.bit] for name, each in CONDUCTORS.items()
        }
        pairs = [pair for name, pair in MIRROR.items() if CONDUCTORS[name].wire.name == output]
        return Cat(pin[first] ^ pin[second] for first, second in pairs)


def descriptor_rom(descriptor: Descriptor) -> Design:
    encoded = Word(int.from_bytes(descriptor.encode()), 8 * DESCRIPTOR_BYTES)
    table = [int(each) for each in encoded.split(WORD_BITS)]
    rom, address, word = Circuit(), Signal(max=_WORDS), Signal(WORD_BITS)
    rom.drive(word, rom.read(address).lookup(table, WORD_BITS))
    return emit(rom, ROM_MODULE, {"address": address}, {"word": word})
