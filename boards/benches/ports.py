"""Driving a design at its ports, in any scope but `link`, and counting each message's cycles."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from boards.benches.lane import LaneDriver, Result
from boards.benches.shapes import shape_of
from boards.benches.streams import NO_PAUSES, Pauses, StopReason, StreamPins, Streams
from boards.tools.port_rows import byte_places, row_bytes
from boards.tools.verilator.model import Model
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.roles import CHANCE_BITS
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.message import Message
from protocol.commands import DEFAULT_WATCHDOG_CYCLES


class PortBench:
    """A running model of `design`. Every run starts with a reset, and nothing else clears it.

    seed   : For the pauses. Other than 0, it also randomises uninitialised registers.
    record : Keep every port's value in every cycle, for `trace`.
    """

    def __init__(
        self,
        design: Design,
        spec: CoreSpec,
        waveform: Path | None = None,
        seed: int = 1,
        record: bool = False,
        watchdog_cycles: int = DEFAULT_WATCHDOG_CYCLES,
    ):
        self.spec, self.top = spec, design.top
        self.shape = shape_of(design, spec)
        self.widths = design.inputs | design.outputs
        self.model = Model.of(design, seed, waveform)
        # Those of the latest run, resets included.
        self.cycles = 0
        self._seed, self._runs = seed, 0
        self._watchdog_cycles = watchdog_cycles
        self.rows = bytearray() if record else None
        for port in design.inputs:
            self.model[port] = 0

    def run(
        self, lanes: Sequence[Iterable[Message]], pause_chance: float = 0
    ) -> tuple[list[list[bytes]], int]:
        """Each lane's digests, and the clock cycles until the last of them."""
        digests: list[list[bytes]] = [[] for _ in lanes]
        for result in self.results(lanes, Pauses(pause_chance)):
            digests[result.lane].append(result.digest)
        return digests, self.cycles

    def measure(self, message: Message) -> Result:
        """One message on the first lane, after a reset and at full speed."""
        [result] = self.results([[message]])
        return result

    def results(
        self,
        lanes: Sequence[Iterable[Message]],
        pauses: Pauses = NO_PAUSES,
        apart: bool = False,
        on_sent: Callable[[int], object] | None = None,
        on_rows: Callable[[bytes], object] | None = None,
        in_turn: bool = False,
    ) -> Iterator[Result]:
        """Run each lane's messages, which follow each other as closely as the protocol allows.

        With `apart`, each message of the one lane has a reset, so that its cycles are its own.
        With `in_turn`, each is offered only once the digest before it is out.
        `on_sent` is told the size in bytes of each piece that is queued. `on_rows` is given the
        cycles as they pass: a row of all `widths` just before each rising edge, least byte first.
        """
        shape = self.shape
        count = self.spec.architecture.streams if shape.is_numbered else 1
        assert len(lanes) <= (1 if apart else count)
        self._runs += 1
        if "harsh_chance" in self.widths and shape.source_may_pause:
            self.model["harsh_chance"] = int(pauses.chance * (1 << CHANCE_BITS))
            self.model["harsh_seed"] = (self._seed + self._runs) % 2**32
        streams = Streams(
            self.model,
            self.widths,
            [self._streams(lane, pauses) for lane in range(count)],
            self._watchdog_cycles,
            self._seed << 32 | self._runs,
        )
        if self.rows is not None:
            on_rows = self.rows.extend
        if on_rows:
            streams.record()
        knows_core = shape.knows_core and len(lanes) == 1
        resets = apart or shape.needs_reset
        drivers = [
            LaneDriver(shape, streams, number, messages, resets, on_sent, in_turn)
            for number, messages in enumerate([*lanes, *[()] * (count - len(lanes))])
        ]
        while True:
            status = streams.run()
            self.cycles = status.cycles
            if on_rows:
                on_rows(streams.recording())
            for driver in drivers:
                yield from driver.finished(knows_core)
            if status.reason is StopReason.DONE:
                return
            if status.reason is StopReason.HUNGRY:
                drivers[status.lane].feed()
            elif status.reason is not StopReason.RUNNING:
                self.model.check_running()
                raise drivers[status.lane].fault(status, self._watchdog_cycles)

    def trace(self) -> dict[str, bytes]:
        """Each port just before every rising edge since power-up, least significant byte first."""
        assert self.rows is not None
        row_size, columns = row_bytes(self.widths), {}
        for port, places in byte_places(self.widths).items():
            column = bytearray(len(self.rows) // row_size * len(places))
            for byte, place in enumerate(places):
                column[byte :: len(places)] = self.rows[place::row_size]
            columns[port] = bytes(column)
        return columns

    def levels(self, names: Mapping[str, str]) -> Iterator[dict[str, int]]:
        """For each cycle of the `trace`, the values of some ports, each under another name."""
        columns = self.trace()

        def values(port: str) -> Iterator[int]:
            column, size = columns[port], (self.widths[port] + 7) // 8
            starts = range(0, len(column), size)
            return (int.from_bytes(column[at : at + size], "little") for at in starts)

        return (dict(zip(names.values(), row)) for row in zip(*map(values, names)))

    def close(self) -> None:
        """Finish the waveform."""
        self.model.close()

    def _streams(self, lane: int, pauses: Pauses) -> tuple[StreamPins, StreamPins]:
        source, sink = self.shape.streams(lane)
        return (
            source._replace(pauses=pauses) if self.shape.source_may_pause else source,
            sink._replace(pauses=pauses) if self.shape.sink_may_pause else sink,
        )
