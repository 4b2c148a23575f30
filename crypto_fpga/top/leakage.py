"""A core as `checker leakage` drives it: at its own ports, with its masks from the bench."""

from collections.abc import Sequence
from typing import Any

from migen import Cat, If, Module, Mux, Signal

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.adapters.link import LinkWires
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.external.wrappers import word_ports
from crypto_fpga.gateware.masks import Masks
from crypto_fpga.gateware.signal_names import stable_names
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.top.module import clocked, numbered_ports
from protocol.link import WORD_BITS

Ports = dict[str, Signal]

# A link's first load follows its reset by so many cycles, with `init` in the second.
_OPENING_CYCLES = 5


class LinkPorts(Module):
    """A `link` core between two streams of words. `din_last` is the link's `eom`."""

    def __init__(self, user: UserCore):
        self.rst = Signal(name="rst")
        self.din, self.dout = Signal(WORD_BITS), Signal(WORD_BITS)
        self.din_valid, self.din_ready, self.din_last = Signal(), Signal(), Signal()
        self.dout_valid, self.dout_ready = Signal(), Signal()

        # # #

        self.submodules.wires = wires = LinkWires(user)
        self.user, self.pins = wires.user, wires.pins
        pins, opening = self.pins, Signal(_OPENING_CYCLES)
        # `ack` answers the cycle before, so a word is held until then. The next follows at once.
        held, was_loading = Signal(WORD_BITS + 1), Signal()
        word, is_open = Signal(WORD_BITS + 1), (opening == 0) & ~self.rst
        self.sync += [
            opening.eq(Mux(self.rst, 1, opening << 1)),
            was_loading.eq(pins.load),
            held.eq(word),
        ]
        self.comb += [
            self.din_ready.eq(is_open & (~was_loading | pins.ack)),
            If(is_open, word.eq(Mux(self.din_ready, Cat(self.din, self.din_last), held))),
        ]
        self.comb += [
            pins.rst_n.eq(~self.rst),
            pins.init.eq(opening[1] & ~self.rst),
            pins.load.eq(is_open & (self.din_valid | ~self.din_ready)),
            pins.idata.eq(word[:WORD_BITS]),
            pins.fetch.eq(is_open & self.dout_ready & ~pins.load),
            # While fetching, `eom` asks an extendable output to go on.
            pins.eom.eq(Mux(pins.load, word[-1], bool(user.algorithm.output_block_bits))),
            self.dout.eq(pins.odata),
            self.dout_valid.eq(pins.ack & ~was_loading),
        ]

    def inputs(self) -> Ports:
        return {
            name: getattr(self, name) for name in ("din", "din_valid", "din_last", "dout_ready")
        }

    def outputs(self) -> Ports:
        return {name: getattr(self, name) for name in ("din_ready", "dout", "dout_valid")}


@stable_names()
def leakage_design(spec: CoreSpec) -> Design:
    """Module `hash_leakage`. Besides the ports for one message at a time, it has:

    random : in   For a masked core, in place of its generators.
    events : out  From the lowest bit: a reset; the message has begun; a digest word is given; a
                  plain word crosses a port in this cycle; one did, or came to it, a cycle ago.

    The last is for a masked core, which may unmask its digest as it brings it to the port.
    """
    if spec.user is None:
        return _built_in(spec)
    if spec.user.manifest.has_own_link:
        link = LinkPorts(spec.user)
        events = link.rst, link.pins.load, link.dout_valid, link.pins.ack, link.pins.ack
        return _design(spec, link, link, {"rst": link.rst}, link.user.masks, events)
    ports, masking = word_ports(spec.user), spec.user.manifest.masking
    if ports.user.masks:
        ports.comb += ports.user.masks.idles.eq(~ports.din_valid)
    takes = (ports.din_valid & ports.din_ready) & (not masking.input_shares)
    gives = ports.given & (not masking.output_shares)
    events = ports.rst, ports.taken, ports.given, takes | gives, gives & masking.is_masked
    return _design(spec, ports, ports, {"rst": ports.rst}, ports.user.masks, events)


def _built_in(spec: CoreSpec) -> Design:
    core = spec.architecture.build()
    lane, *idle = core.lanes
    core.comb += [each.init.eq(lane.init) for each in idle]
    takes, gives = lane.valid & lane.ready, lane.digest_valid & lane.digest_ready
    masks = getattr(core, "masks", None)
    events = lane.init, takes, gives, takes | gives, gives & bool(masks)
    return _design(spec, core, lane, {}, masks, events)


def _design(
    spec: CoreSpec, part: Any, lane: Any, inputs: Ports, masks: Masks | None, events: Sequence[Any]
) -> Design:
    bits = [Signal(name_override=f"event{number}") for number in range(len(events))]
    joined = Signal(len(events))
    part.comb += [bit.eq(event) for bit, event in zip(bits, events)]
    part.comb += joined.eq(Cat(*bits))
    lane_inputs, outputs = numbered_ports([lane])
    inputs = inputs | lane_inputs | ({"random": masks.supplies()} if masks else {})
    return clocked(spec, "hash_leakage", [part], inputs, outputs | {"events": joined})
