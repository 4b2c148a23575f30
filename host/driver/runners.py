"""The two ways to a core: through a board and its link, or straight at its ports."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from secrets import token_bytes
from typing import TYPE_CHECKING, Protocol

from boards.design_hash import expected_design_hash
from boards.simulation.board import SimulatedBoard, Simulation
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.driver.device import Device, NoAnswerError
from host.measurement import Cycles, Setup
from host.transports.transport import Transport
from protocol.commands import Feature
from protocol.descriptor import Descriptor
from protocol.errors import BoardError
from protocol.link import SEED_BYTES, SEEDING_VARIANT, Link

if TYPE_CHECKING:
    from boards.benches.period import Period
    from boards.benches.streams import Pauses

OnSent = Callable[[int], object]
Replies = Iterator[tuple[Message, bytes, Cycles]]

# At the ports a pause is mostly one cycle, and now and then outlasts any block's rounds.
LONGEST_PAUSE_CYCLES = 256
# With every cycle a pause, no word would ever move.
MAX_PAUSE_CHANCE = 0.9


class CoreRunner(Protocol):
    setup: Setup

    def run(
        self, messages: Iterable[Message], on_sent: OnSent | None = None, back_to_back: bool = False
    ) -> Replies: ...

    def close(self) -> None: ...


class BoardRunner:
    """A core behind the control FPGA. The runner owns the transport."""

    def __init__(self, spec: CoreSpec, transport: Transport, link: Link | None, is_ours: bool):
        """Unless the board `is_ours`, built from these very sources, its design is checked."""
        self.spec, self.transport = spec, transport
        try:
            self.device = Device(transport)
            board = self.device.info()
            descriptor = self._descriptor(is_ours)
            if not is_ours:
                self._require_our_design(descriptor, link)
            if spec.architecture.is_masked:
                self._seed(descriptor.link)
        except BaseException:
            self.close()
            raise
        self._variant = descriptor.algorithms.index(spec.algorithm.name)
        self._sees_busy = descriptor.has_busy and Feature.BUSY_WIRE in board.features
        self.setup = Setup(
            core=spec.name,
            algorithm=spec.algorithm.name,
            link=descriptor.link,
            design_hash=descriptor.design_hash,
            board=board.name,
            clock_hz=board.clock_hz,
            source="simulated" if board.simulated else "board",
        )

    def run(
        self, messages: Iterable[Message], on_sent: OnSent | None = None, back_to_back: bool = False
    ) -> Replies:
        """The link opens every message with `init`, so `back_to_back` changes nothing."""
        in_flight: deque[Message] = deque()

        def noted() -> Iterator[Message]:
            for message in messages:
                in_flight.append(message)
                yield message

        link = self.setup.link
        replies = self.device.hash(self.spec.framing, self._variant, link, noted(), on_sent)
        for digest, report in replies:
            message = in_flight.popleft()
            core = report.core if self._sees_busy and self.spec.counts_core(message) else None
            yield message, digest, Cycles(report.total, core, report.input, report.output)

    @property
    def retries(self) -> int:
        return self.device.session.retries

    def close(self) -> None:
        self.transport.close()

    def _seed(self, link: Link) -> None:
        """Until then, the generator of masks has made the same bits after every power-up."""
        seed = Message.of(token_bytes(SEED_BYTES))
        list(self.device.hash(self.spec.framing, SEEDING_VARIANT, link, [seed]))

    def _descriptor(self, is_ours: bool) -> Descriptor:
        try:
            return self.device.descriptor()
        except NoAnswerError:
            if not is_ours or not self.spec.user:
                raise
            # The wrapper answers the query itself, so only a stray `ack` can spoil it.
            raise BoardError(
                "The core holds ack high after its reset, with neither load nor fetch high. "
                "Check the reset's polarity; `checker monitor CORE --trace` shows the signals."
            ) from None

    def _require_our_design(self, found: Descriptor, link: Link | None) -> None:
        reload = "Load it with `checker build` and `checker load`."
        is_this_core = (
            self.spec.algorithm.name in found.algorithms
            and found.architecture == self.spec.architecture.name
            and link in (None, found.link)
        )
        if not is_this_core:
            raise BoardError(
                f"Expected {self.spec.name} on the {link or found.link} link, but the crypto FPGA "
                f"runs {found.core} on the {found.link} link. {reload}"
            )
        expected = expected_design_hash(self.spec, found.link)
        if found.design_hash != expected:
            raise BoardError(
                f"The crypto FPGA runs another build of {found.core}: design {found.design_hash}, "
                f"where the sources here give {expected}. {reload}"
            )


class PortRunner:
    """A core at its own ports, under Verilator. There is no board."""

    def __init__(self, spec: CoreSpec, simulation: Simulation):
        # Imported here, since a command on a link never needs them.
        from boards.benches.own_ports import own_ports
        from boards.benches.ports import PortBench

        design, design_hash = own_ports(spec)
        self._bench = PortBench(design, spec, simulation.trace, simulation.seed)
        self._pauses = port_pauses(simulation)
        self.setup = Setup(
            core=spec.name,
            algorithm=spec.algorithm.name,
            link=Link.PORTS,
            design_hash=design_hash,
            board="none",
            clock_hz=simulation.clock_hz,
            source="simulated",
        )

    def run(
        self, messages: Iterable[Message], on_sent: OnSent | None = None, back_to_back: bool = False
    ) -> Replies:
        """Each message has a reset, unless they go `back_to_back` and the interface allows that."""
        for each in self._bench.results([messages], self._pauses, not back_to_back, on_sent):
            yield each.message, each.digest, Cycles(each.total, each.core, each.input, each.output)

    def period(self, message: Message, in_turn: bool) -> "Period":
        from boards.benches.period import measure_period

        return measure_period(self._bench, message, in_turn)

    def close(self) -> None:
        self._bench.close()


def port_pauses(simulation: Simulation) -> "Pauses":
    from boards.benches.streams import Pauses

    return Pauses(min(simulation.stall_chance, MAX_PAUSE_CHANCE), LONGEST_PAUSE_CYCLES)


def simulated(spec: CoreSpec, link: Link, simulation: Simulation) -> CoreRunner:
    """The core, freshly powered up."""
    if link is Link.PORTS:
        if not (spec.user and spec.user.manifest.has_own_link):
            return PortRunner(spec, simulation)
        # Its own ports are the link's wires.
        link = spec.default_link
    return BoardRunner(spec, SimulatedBoard.with_core(spec, link, simulation), link, is_ours=True)


def simulate_once(
    spec: CoreSpec, link: Link, message: Message, on_sent: OnSent | None = None
) -> tuple[bytes, Cycles]:
    """The digest and the counters of one message, with no stall and no random initial value."""
    with closing(simulated(spec, link, Simulation())) as runner:
        [(_, digest, cycles)] = runner.run([message], on_sent)
    return digest, cycles
