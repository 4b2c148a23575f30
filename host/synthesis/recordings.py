"""Recording a design's ports while it hashes, for its netlist to repeat."""

import hashlib
import mmap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from tempfile import TemporaryFile

from boards.benches.link import MAX_MESSAGE_BYTES, LinkBench
from boards.benches.ports import PortBench
from boards.benches.streams import NO_PAUSES, Pauses
from boards.tools.cache import cached_value
from boards.tools.synthesis.job import MAX_RECORDINGS, Heeded, Limits, Recording
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.message import CHUNK_BYTES, Message
from crypto_fpga.model import model_digest
from host.measurement import Scope
from host.synthesis.scopes import (
    STALLS,
    bench_key,
    driven_design,
    first_seed,
    lane_count,
    run_vectors,
    runnable_vectors,
    wrong_digest,
)
from host.verify.repeat import Circumstances
from host.verify.vectors import Vector
from protocol.errors import BoardError, InputError
from protocol.link import WIRES, Link

# The netlist takes as long as the longest recording, so the long vectors run without stalls only.
MAX_STALLED_BLOCKS = 4
# An earlier message leaves the registers as they are in use, and not as after power-up.
EARLIER_BITS = 2048

Keep = Callable[[bytes], object]


def record_vectors(spec: CoreSpec, scope: Scope, link: Link, design: Design) -> list[Recording]:
    """Every vector, and the short ones again with stalls, in runs of their own. Cached."""

    def record() -> list[Recording]:
        recorder = LinkRecorder(spec, link) if scope is Scope.LINK else PortRecorder(spec, design)
        return list(recorder.vectors())

    return cached_value("recordings", bench_key(spec, design), record)


def random_message(bits: int, label: object) -> Message:
    """The same in every run, and never held in memory."""

    def read() -> Iterator[bytes]:
        size = (bits + 7) // 8
        for start in range(0, size, CHUNK_BYTES):
            seed = f"{label}/{bits}/{start}".encode()
            yield hashlib.shake_128(seed).digest(min(CHUNK_BYTES, size - start))

    return Message(bits, read)


class DesignRecorder(ABC):
    """Runs a design's source. A wrong digest is an error.

    empty : A recording without rows, which says what the rows hold.
    """

    spec: CoreSpec
    link: Link
    empty: Recording
    lanes = 1
    whole_bytes = False
    bears_stalls = True

    @abstractmethod
    def _run(self, vectors: Sequence[Vector], pauses: Pauses, keep: Keep) -> None:
        """Run the vectors one after another, and give `keep` their rows."""

    @abstractmethod
    def _hash(self, message: Message, keep: Keep) -> bytes:
        """The digest. `keep` is given the rows from the reset on."""

    def vectors(self) -> Iterator[Recording]:
        """A lane gets at least two in a row."""
        vectors = runnable_vectors(self.spec, self.whole_bytes)
        limit = MAX_STALLED_BLOCKS * self.spec.algorithm.block_bits
        short = [each for each in vectors[::-1] if each.message.bits <= limit]
        plans = [(vectors, NO_PAUSES, "")]
        if self.bears_stalls:
            plans.append((short, STALLS, ", with stalls"))
        for chosen, pauses, note in plans:
            runs = min(MAX_RECORDINGS // 2, -(-len(chosen) // (2 * self.lanes)))
            for group in (chosen[number::runs] for number in range(runs)):
                rows = bytearray()
                self._run(group, pauses, rows.extend)
                sizes = ", ".join(str(each.message.bits) for each in group[:3])
                more = " and more" if group[3:] else ""
                name = f"the vectors of {sizes}{more} bits{note}"
                yield replace(self.empty, name=name, rows=bytes(rows))

    def check(self, message: Message) -> None:
        spec, bits = self.spec, message.bits
        if bits % 8 and (self.whole_bytes or not spec.algorithm.partial_byte):
            raise InputError(f"{spec.name} takes whole bytes, and {bits} bits are not.")
        if reason := spec.refusal(message):
            raise InputError(f"{spec.name} cannot take {bits} bits: {reason}")

    def in_use(self, message: Message, number: int, limits: Limits) -> tuple[Recording, int]:
        """A message after an earlier one, and the cycle of its reset. The rows are in a file."""
        earlier = random_message(min(message.bits, EARLIER_BITS), f"before {number}")
        with TemporaryFile() as file:

            def keep(rows: bytes) -> None:
                limits.check_cancelled()
                file.write(rows)

            for each in (earlier, message):
                first_cycle = file.tell() // self.empty.row_bytes
                vector = Vector(each, model_digest(self.spec.algorithm, each), 0)
                self._require(vector, self._hash(each, keep), "For a random message")
            file.flush()
            rows = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return replace(self.empty, name="a random message", rows=rows), first_cycle

    def _require(self, vector: Vector, digest: bytes, place: str) -> None:
        if digest != vector.digest:
            raise wrong_digest(self.spec, self.link, vector, digest, place, Circumstances())


class PortRecorder(DesignRecorder):
    def __init__(self, spec: CoreSpec, design: Design):
        self.spec, self.link, self.design = spec, Link.PORTS, driven_design(spec, design)
        self.bench = PortBench(self.design, spec, seed=first_seed(spec))
        shape, widths = self.bench.shape, self.bench.widths
        self.lanes, self.whole_bytes = lane_count(self.bench), shape.whole_bytes
        keep = "m_axis_tkeep" if "m_axis_tkeep" in widths else None
        heeded = []
        for lane in range(self.lanes):
            source, sink = shape.source, shape.sink
            offers, takes = shape.port(source.ours, lane), shape.port(source.theirs, lane)
            wants, gives = shape.port(sink.ours, lane), shape.port(sink.theirs, lane)
            heeded += [Heeded(takes, [offers]), Heeded(gives, [wants])]
            heeded.append(Heeded(shape.port(sink.data, lane), [wants, gives], keep))
        # Only AXI4-Stream has these, and it has one lane.
        beside_data = [port for port in ("m_axis_tlast", "m_axis_tkeep") if port in widths]
        heeded += [Heeded(port, [wants, gives]) for port in beside_data]
        inputs = [name for name in self.design.inputs if name != "clk"]
        self.empty = Recording("", widths, inputs, heeded, b"")

    def _run(self, vectors: Sequence[Vector], pauses: Pauses, keep: Keep) -> None:
        # Registers start at zero, as on an FPGA. It is the netlist's that start at random.
        bench = PortBench(self.design, self.spec, seed=0, record=True)
        run_vectors(bench, vectors, pauses)
        assert bench.rows is not None
        keep(bytes(bench.rows))

    def _hash(self, message: Message, keep: Keep) -> bytes:
        (result,) = self.bench.results([[message]], on_rows=keep)
        return result.digest


class LinkRecorder(DesignRecorder):
    def __init__(self, spec: CoreSpec, link: Link):
        self.spec, self.link, self.bench = spec, link, LinkBench(spec, link)
        # The board stops the clock in place of a pause, so a user's core need not bear one.
        self.bears_stalls = not spec.user
        widths = {wire.name: wire.width for wire in WIRES}
        inputs = [wire.name for wire in WIRES if wire.to_core]
        heeded = [
            Heeded("ack", ["load"]),
            Heeded("ack", ["fetch"]),
            Heeded("odata", ["fetch", "ack"]),
        ]
        self.empty = Recording("", widths, inputs, heeded, b"", after_edge=True)

    def check(self, message: Message) -> None:
        if max(message.bits, message.output_bits or 0) > 8 * MAX_MESSAGE_BYTES:
            raise InputError(f"On the link, energy is for up to {MAX_MESSAGE_BYTES >> 10} KiB.")
        super().check(message)

    def _run(self, vectors: Sequence[Vector], pauses: Pauses, keep: Keep) -> None:
        for vector in vectors:
            self._require(vector, self._hash(vector.message, keep, pauses.chance), "On the link")

    def _hash(self, message: Message, keep: Keep, stall_chance: float = 0) -> bytes:
        run = self.bench.run(message, stall_chance)
        if run.fault:
            raise BoardError(run.fault)
        for row in run.link:
            keep(b"".join(row[w.name].to_bytes((w.width + 7) // 8, "little") for w in WIRES))
        return self.spec.framing.for_message(message).digest(run.reply)
