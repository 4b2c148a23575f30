"""The contract between a hash core and the interfaces that feed it."""

from migen import Signal

from crypto_fpga.gateware.circuit import Circuit
from protocol.link import LENGTH_BITS, VARIANT_BITS


class Lane:
    """The ports for one message. A beat moves in a cycle with both its valid and ready high.

    init         : in   One cycle, before each message: forget the last one, finished or not.
                        The first beat may be offered in the next cycle.
    variant      : in   Which of the core's algorithms. Steady from `init` to the digest's end.
    length       : in   Unpadded message bits, if the algorithm needs them. Steady from the first
                        beat to the digest's end.
    data         : in   The next beat of the padded message, first byte in the top bits.
    valid, ready : in, out. Any beat may be late. `ready` must not wait for `valid`.
    first, last  : in   With `valid`: the beat belongs to the first block, to the last block.
    digest       : out  The next beat of the digest, first byte in the top bits.
    digest_valid, digest_ready : out, in. Undefined from the last beat until `init`, so a core
                        that offers its digest in one beat may ignore `digest_ready`.

    An extendable output has no last beat. Taking the last beat of an output block asks for the next
    block, and the core is busy with it from the following cycle. Only `init` ends the message.

    A core that `overlaps_messages` needs `init` only once, and its digests come in order.
    `length` stands only until it is ready for the next message. If its output extends, it has one
    more input: `digest_last`, with the last beat that is wanted.

    Behind hardware padding (the scope `axis`) a core may rely on less. `last` is sure only with a
    block's last beat. `length` has its top bit set until the message's last data has been taken,
    and is exact from the next cycle. So read it after a block's last beat, and by comparison, as
    `BitCounter` does.

    A variant whose block or output is shorter than the beat uses the beat's top bits.
    """

    def __init__(self, input_bits: int, output_bits: int):
        self.init = Signal(name="init")
        self.variant = Signal(VARIANT_BITS, name="variant")
        self.length = Signal(LENGTH_BITS, name="length")
        self.data = Signal(input_bits, name="data")
        self.valid = Signal(name="valid")
        self.ready = Signal(name="ready")
        self.first = Signal(name="first")
        self.last = Signal(name="last")
        self.digest = Signal(output_bits, name="digest")
        self.digest_valid = Signal(name="digest_valid")
        self.digest_ready = Signal(name="digest_ready")
        self.digest_last: Signal | None = None

    def inputs(self) -> dict[str, Signal]:
        names = ("init", "variant", "length", "data", "valid", "first", "last", "digest_ready")
        ports = {name: getattr(self, name) for name in (*names, "digest_last")}
        return {name: port for name, port in ports.items() if port is not None}

    def outputs(self) -> dict[str, Signal]:
        return {name: getattr(self, name) for name in ("ready", "digest", "digest_valid")}


class Shortcut:
    """Inputs for a core that can take the rest of its last block in one cycle.

    Hardware padding drives them, if the padding counts nothing. Elsewhere they stay zero.

    skips     : With any beat but a block's last: the message is over, and no other beat will come.
                The next would be `following`, and the others zero, with `trailer` ORed to the last.
    following, trailer : As wide as a beat.
    """

    def __init__(self, input_bits: int):
        self.skips = Signal(name="skips")
        self.following = Signal(input_bits, name="following")
        self.trailer = Signal(input_bits, name="trailer")


class Core(Circuit):
    """Base of every hash core.

    lanes : One for each message in flight. The link uses the first; the others then stay idle.
    busy  : out  High in every cycle in which the core computes, from the cycle that takes a
                 block's first beat, feed-forward and finalisation included.

    `input_bits` divides the block. `output_bits` is a multiple of 16, and divides an output block.
    """

    # The core collects whole blocks itself, from beats of at most 64 bits that go straight into a
    # register, so the FIFO interface adds no second buffer.
    buffers_input = False
    # It takes beats only in a part of each turn, so a link must queue those that come meanwhile.
    takes_bursts = False
    # For the first lane, if the core `buffers_input`.
    shortcut: Shortcut | None = None

    def __init__(self, input_bits: int, output_bits: int, streams: int = 1):
        super().__init__()
        self.input_bits = input_bits
        self.output_bits = output_bits
        self.lanes = [Lane(input_bits, output_bits) for _ in range(streams)]
        self.busy = Signal(name="busy")
