"""The port protocols that the bench speaks: how a message becomes words, and words a digest."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from boards.benches.streams import StreamPins
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.interfaces.framing import Runs
from crypto_fpga.message import Message, absorbed, cut_output, output_bits, padding_refusal
from protocol.errors import InputError

# Values by port, without a lane's suffix. A port that the design lacks is passed over.
Levels = Mapping[str, int]
# Whole words, with the side-band inputs that go with each of them.
Words = Iterator[tuple[bytes, Levels]]

# For the bytes that `tkeep` rules out. A core that takes them for zeros must fail.
_NOISE = b"\xa5"


class Reply(NamedTuple):
    """The words that answer a message.

    words    : Up to the end of the digest.
    trailing : Further words that must be taken, and are not counted.
    last     : Inputs that are 0, but have these values with the digest's last word.
    expected : Outputs that must have the first value, and the second with the digest's last word.
    """

    words: int
    trailing: int = 0
    last: Levels = {}
    expected: Mapping[str, tuple[int, int]] = {}


class Shape:
    """A protocol, as one design has it."""

    source: StreamPins
    sink: StreamPins
    reset = "rst"
    reset_cycles = 1
    # Each message needs a reset. If not, the next one is offered while the digest is still due.
    needs_reset = False
    # The sink is ready from the message's first word, and not only after its last.
    listens_early = True
    source_may_pause = sink_may_pause = True
    whole_bytes = False

    def __init__(self, design: Design, spec: CoreSpec):
        self.spec, self.algorithm, self.framing = spec, spec.algorithm, spec.framing
        self.top = design.top
        self.widths = design.inputs | design.outputs
        self.in_bytes, self.out_bytes = (
            self.widths[self.port(stream.data)] // 8 for stream in (self.source, self.sink)
        )
        # Without a lane's suffix on its ports, a design has one lane.
        self.is_numbered = self.source.data not in self.widths
        # `busy` tells the core's work from its interface's.
        self.knows_core = "busy" in self.widths
        self.variant = spec.variant

    def port(self, role: str, lane: int = 0) -> str:
        return f"{role}_{lane}" if f"{role}_{lane}" in self.widths else role

    def streams(self, lane: int = 0) -> tuple[StreamPins, StreamPins]:
        """The source and the sink, with the names that their ports have on this lane."""

        def on_lane(stream: StreamPins) -> StreamPins:
            return stream._replace(
                data=self.port(stream.data, lane),
                ours=self.port(stream.ours, lane),
                theirs=self.port(stream.theirs, lane),
                moved=stream.moved and self.port(stream.moved, lane),
            )

        return on_lane(self.source), on_lane(self.sink)

    def named(self, role: str, lane: int = 0) -> str:
        """A port, as a message to the user calls it."""
        return f"`{self.port(role, lane)}` of {self.top}"

    def steady(self, message: Message) -> Levels:
        """The inputs that stand from before the first word to the end of the digest."""
        return {"variant": self.variant}

    def words(self, message: Message) -> Words:
        raise NotImplementedError

    def reply(self, message: Message) -> Reply:
        return Reply(-(-self.framing.for_message(message).reply_bytes // self.out_bytes))

    def digest(self, message: Message, reply: bytes) -> bytes:
        return self.framing.for_message(message).digest(reply)


class LaneShape(Shape):
    """The scope `core`; see `crypto_fpga.core.Lane`."""

    source = StreamPins("data", "valid", "ready")
    sink = StreamPins("digest", "digest_ready", "digest_valid")
    reset = "init"

    def __init__(self, design: Design, spec: CoreSpec):
        super().__init__(design, spec)
        self.listens_early = spec.architecture.overlaps_messages
        self.needs_reset = not spec.architecture.overlaps_messages

    def steady(self, message: Message) -> Levels:
        # A core that overlaps messages need not wait for a length that it does not read.
        is_read = self.needs_reset or self.algorithm.needs_length
        return {"variant": self.variant, "length": message.bits if is_read else 0}

    def words(self, message: Message) -> Words:
        size, first = self.algorithm.block_bits // 8, True
        for run, last in self.framing.blocks(message):
            # The message's first block and its last each go alone, with their flags.
            cuts = {0, len(run)}
            if first:
                cuts.add(size)
            if last:
                cuts.add(len(run) - size)
            for start, end in pairwise(sorted(cuts)):
                blocks = run[start:end]
                if self.in_bytes > size:
                    blocks = b"".join(_filled(each, self.in_bytes) for each in _cut(blocks, size))
                is_last = last and end == len(run)
                yield blocks, {"first": first, "last": is_last}
                first = False

    def reply(self, message: Message) -> Reply:
        beats = -(-self.framing.for_message(message).reply_bytes // self._used_bytes)
        return Reply(beats, last={"digest_last": 1})

    def digest(self, message: Message, reply: bytes) -> bytes:
        used = b"".join(beat[: self._used_bytes] for beat in _cut(reply, self.out_bytes))
        return super().digest(message, used)

    @property
    def _used_bytes(self) -> int:
        """A variant's output block may be shorter than the beat."""
        block_bits = self.algorithm.output_block_bits
        return min(block_bits // 8, self.out_bytes) if block_bits else self.out_bytes


class FifoShape(Shape):
    """The scope `fifo`; see `crypto_fpga.interfaces.fifo.FifoInterface`."""

    source = StreamPins("din", "din_valid", "din_ready")
    sink = StreamPins("dout", "dout_ready", "dout_valid")

    def words(self, message: Message) -> Words:
        block_words = -(-self.algorithm.block_bits // (8 * self.in_bytes))
        for run, last in _whole_words(self.framing.request(message), self.in_bytes):
            split = max(len(run) - block_words * self.in_bytes, 0) if last else len(run)
            if split:
                yield run[:split], {"din_last": 0}
            if last:
                yield _filled(run[split:], self.in_bytes), {"din_last": 1}

    def reply(self, message: Message) -> Reply:
        words = super().reply(message).words
        if self.port("dout_last") in self.widths:
            return Reply(words, last={"dout_last": 1})
        framing = self.framing.for_message(message)
        # A core with variants always hands out its longest digest.
        longest = max(each.digest_bits for each in self.spec.variants) // 8
        size = framing.reply_bytes + framing.status_bytes
        if len(self.spec.variants) > 1:
            size = max(size, longest)
        return Reply(words, trailing=-(-size // self.out_bytes) - words)


class AxisShape(Shape):
    """The scope `axis`: AXI4-Stream, with the message unpadded."""

    source = StreamPins("s_axis_tdata", "s_axis_tvalid", "s_axis_tready", first_byte_on_top=False)
    sink = StreamPins("m_axis_tdata", "m_axis_tready", "m_axis_tvalid", first_byte_on_top=False)
    whole_bytes = True

    def steady(self, message: Message) -> Levels:
        return {"variant": self.variant, "output_bytes": self._digest_bytes(message)}

    def words(self, message: Message) -> Words:
        if message.bits % 8:
            raise InputError(f"AXI4-Stream carries whole bytes, not {message.bits} bits.")
        if refusal := padding_refusal(self.algorithm, message):
            raise InputError(refusal)
        held, size = b"", self.in_bytes
        for chunk in absorbed(self.algorithm, message).read():
            held += chunk
            # The newest word stays back: only the end shows which is the last.
            if whole := max(len(held) - 1, 0) // size * size:
                yield held[:whole], {"s_axis_tkeep": (1 << size) - 1, "s_axis_tlast": 0}
                held = held[whole:]
        yield held.ljust(size, _NOISE), {"s_axis_tkeep": (1 << len(held)) - 1, "s_axis_tlast": 1}

    def reply(self, message: Message) -> Reply:
        words, spare = divmod(self._digest_bytes(message) - 1, self.out_bytes)
        keep = ((1 << self.out_bytes) - 1, (2 << spare) - 1)
        return Reply(words + 1, expected={"m_axis_tlast": (0, 1), "m_axis_tkeep": keep})

    def digest(self, message: Message, reply: bytes) -> bytes:
        return cut_output(self.algorithm, reply, output_bits(self.algorithm, message))

    def _digest_bytes(self, message: Message) -> int:
        return (output_bits(self.algorithm, message) + 7) // 8


class UserShape(Shape):
    """A user's core at its own ports; see `crypto_fpga.external.adapters.words.WordPorts`."""

    source = StreamPins("din", "din_valid", "din_ready", moved="taken")
    sink = StreamPins("dout", "dout_ready", "dout_valid", moved="given")

    def __init__(self, design: Design, spec: CoreSpec):
        super().__init__(design, spec)
        assert spec.user
        self.user = user = spec.user
        # Around a bare core, `busy` spans the whole message, transfers and all.
        self.knows_core = not user.is_bare
        self.needs_reset = user.promises.reset_between
        self.source_may_pause = user.promises.input_stalls
        self.sink_may_pause = user.promises.output_stalls

    def named(self, role: str, lane: int = 0) -> str:
        user = self.user
        if role in (self.source.theirs, self.sink.theirs):
            return user.waited_for(takes=role == self.source.theirs)
        return f"{user.named(role.removesuffix('_0'))} of {user.manifest.top}"

    def steady(self, message: Message) -> Levels:
        # Without `size`, which goes with the words, so that one message can follow another closely.
        return self.user.words.sidebands(message) | {"size": 0}

    def words(self, message: Message) -> Words:
        size = {"size": self.user.words.size(message)}
        return ((run, size) for run, _ in self.user.words.words(message))

    def reply(self, message: Message) -> Reply:
        status = 0 if self.needs_reset else self.framing.status_bytes // self.out_bytes
        expected = self.user.expected_with_digest(message)
        return Reply(super().reply(message).words, trailing=status, expected=expected)


def shape_of(design: Design, spec: CoreSpec) -> Shape:
    if "taken_0" in design.outputs:
        return UserShape(design, spec)
    if "s_axis_tdata" in design.inputs:
        return AxisShape(design, spec)
    if "din_0" not in design.inputs:
        return LaneShape(design, spec)
    return FifoShape(design, spec)


def _cut(data: bytes, size: int) -> Iterable[bytes]:
    return (data[start : start + size] for start in range(0, len(data), size))


def _filled(data: bytes, word_bytes: int) -> bytes:
    return data + bytes(-len(data) % word_bytes)


def _whole_words(runs: Runs, word_bytes: int) -> Runs:
    """The same bytes, with every run but the last in whole words."""
    held = b""
    for run, last in runs:
        held += run
        size = len(held) if last else len(held) - len(held) % word_bytes
        yield held[:size], last
        held = held[size:]
