"""The self-test, from the tools on this machine to each wire of the link."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard, Simulation
from boards.tools.run import find_tool
from boards.tools.synthesis.step import yowasp
from boards.tools.verilator.build import find_compiler, verilator_version
from crypto_fpga.catalog import CoreSpec, algorithms, described_core
from host.checker import SIMULATOR
from host.driver.device import BoardInfo, Device, NoAnswerError
from host.driver.programmers import find_loader
from host.driver.suspect import suspect_bitstream
from host.driver.wire_test import check_wires
from host.on_board import BoardChecker
from host.transports import attached_ports, open_transport
from host.transports.transcript import Transcript
from host.transports.transport import Transport
from host.verify import verify
from protocol.commands import Feature, SocRegister
from protocol.descriptor import Descriptor
from protocol.errors import BoardError, InputError, ToolError, WrongDigestError
from protocol.link import Link

PERMISSIONS = "Permissions"
_WIRES = "Link wires"
TOOLS: dict[str, Callable[[], str]] = {
    "C++ compiler": find_compiler,
    "Verilator": verilator_version,
    "Yosys": lambda: yowasp("yosys").version,
    "nextpnr": lambda: yowasp("nextpnr-ecp5").version,
    "nextpnr, Gowin": lambda: yowasp("nextpnr-himbaechel-gowin").version,
    "openFPGALoader": find_loader,
    "ISE": partial(find_tool, "xst", "Only SASEBO-GII and SAKURA bitstreams need it."),
    "iMPACT": partial(find_tool, "impact", "Only loading SASEBO-GII and SAKURA boards needs it."),
    "Vivado": partial(find_tool, "vivado", "Only Arty, CW305 and SAKURA-X bitstreams need it."),
}

_USB_READS = 2000
_DESCRIPTOR_READS = 20
_CLOCK_TEST_S = 0.3
_CLOCK_TOLERANCE = 0.02


class Health(StrEnum):
    OK = "ok"
    # Something that only some uses need is missing.
    NOTE = "note"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    """One check.

    exit_status : What the command line returns if it failed.
    private     : Words of the `detail` that a hardware report leaves out.
    """

    check: str
    verdict: Health
    detail: str
    exit_status: int = BoardError.exit_status
    private: tuple[str, ...] = ()

    def to_json(self) -> dict[str, str]:
        return {"check": self.check, "verdict": self.verdict, "detail": self.detail}


def examine(
    port: str = SIMULATOR, hashes: bool = False, transcript: Transcript | None = None
) -> Iterator[Finding]:
    """Each check as it ends. Those that a failure makes pointless are left out.

    `hashes` also runs the known answers on a real port, and compares counts with the simulator's.
    `transcript` gets the bytes on a real port, but none that could name a user's core.
    """
    transcript, heard = transcript or Transcript(), Transcript()
    tools = list(check_tools(needs_simulator=port == SIMULATOR))
    yield from tools
    yield from check_permissions()
    if any(each.verdict is Health.FAILED for each in tools):
        return
    transport: Transport
    try:
        if port == SIMULATOR:
            transport = SimulatedBoard.with_core(find_core("sha256"), Link.CLASSIC, Simulation())
        else:
            transport = heard.of(open_transport(port))
    except BoardError as error:
        yield Finding("Port", Health.FAILED, str(error))
        return
    with closing(transport):
        yield Finding("Port", Health.OK, f"{port} is open")
        for finding in check_board(Device(transport)):
            hashes = hashes and finding.verdict is not Health.FAILED
            # The test of the wires reads the descriptor, so its bytes wait until that is known.
            if finding.check != _WIRES and not finding.private:
                transcript.lines[:] = heard.lines
            yield finding
    if hashes and port != SIMULATOR:
        yield from _check_hashing(port, transcript)


def check_tools(needs_simulator: bool) -> Iterator[Finding]:
    for name, find in TOOLS.items():
        try:
            yield Finding(name, Health.OK, find())
        except ToolError as error:
            is_needed = needs_simulator and name in ("C++ compiler", "Verilator")
            verdict = Health.FAILED if is_needed else Health.NOTE
            yield Finding(name, verdict, str(error), error.exit_status)


def check_permissions() -> Iterator[Finding]:
    ports = attached_ports()
    problems = dict.fromkeys(port.problem for port in ports if port.problem)
    yield from (Finding(PERMISSIONS, Health.NOTE, problem) for problem in problems)
    faults = {port.firmware_fault for port in ports if port.channel == 1} - {None}
    yield from (Finding("USB chip", Health.NOTE, str(fault)) for fault in faults)
    if not problems:
        names = ", ".join(port.port for port in ports)
        detail = f"may use {names}" if ports else "no FTDI chip or CW305 is attached"
        yield Finding(PERMISSIONS, Health.OK, detail)


def check_board(
    device: Device,
    now: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], object] = time.sleep,
) -> Iterator[Finding]:
    """The USB link, the clock, the wires and the crypto FPGA. `now` and `sleep` time the clock."""
    check = "USB link"
    try:
        board = device.info()
        yield _check_usb(device, board)
        check = "Clock"
        yield _check_clock(device, board, now, sleep)
        check = _WIRES
        yield from _check_link(device, board)
    except BoardError as error:
        yield Finding(check, Health.FAILED, str(error))


def _check_usb(device: Device, board: BoardInfo) -> Finding:
    before = device.session.retries
    device.read(*[SocRegister.CLOCK_HZ] * _USB_READS)
    if retries := device.session.retries - before:
        detail = f"{retries} retries in {_USB_READS} reads. Results stay right; try another cable."
        return Finding("USB link", Health.NOTE, detail)
    name = "simulated board" if board.simulated else f"control FPGA of a {board.name}"
    return Finding("USB link", Health.OK, f"the {name} answered {_USB_READS} reads with no fault")


def _check_clock(
    device: Device, board: BoardInfo, now: Callable[[], float], sleep: Callable[[float], object]
) -> Finding:
    def sample() -> tuple[float, int, float]:
        return now(), device.read(SocRegister.UPTIME)[0], now()

    stated = f"{board.clock_hz / 1e6:g} MHz"
    if board.simulated:
        return Finding("Clock", Health.OK, f"{stated} in simulated time, so not measured")
    first_asked, first, first_told = sample()
    sleep(_CLOCK_TEST_S)
    last_asked, last, last_told = sample()
    # Each count was taken at some time between the question and the answer.
    cycles = (last - first) % 2**32
    slowest, fastest = cycles / (last_told - first_asked), cycles / (last_asked - first_told)
    measured = f"{slowest / 1e6:.2f} to {fastest / 1e6:.2f} MHz by the host's clock"
    if slowest * (1 - _CLOCK_TOLERANCE) <= board.clock_hz <= fastest * (1 + _CLOCK_TOLERANCE):
        return Finding("Clock", Health.OK, f"{stated}; {measured}")
    return Finding(
        "Clock",
        Health.FAILED,
        f"Built for {stated}, but {measured}. The oscillator is not the expected one, so times "
        "at the board's clock would be wrong.",
    )


def _check_link(device: Device, board: BoardInfo) -> Iterator[Finding]:
    descriptors, failure = [], None
    for _ in range(_DESCRIPTOR_READS):
        try:
            descriptors.append(device.descriptor())
        except BoardError as error:
            failure = error
            # Each such read waits for the watchdog.
            if isinstance(error, NoAnswerError):
                break
    wires = check_wires(device, Feature.BUSY_WIRE in board.features, bool(descriptors))
    if wires.is_dead:
        problem = "No wire answers: the crypto FPGA is unpowered, not loaded or not connected."
    elif wires.unexplained:
        problem = (
            f"Wrong answers on {', '.join(wires.unexplained)}, and no stuck, swapped or shorted "
            "wire explains them: the crypto FPGA runs some other design, or a contact is loose."
        )
    elif wires.faults:
        problem = f"{'; '.join(map(str, wires.faults))}. See wiring.md in the build folder."
    elif failure and descriptors:
        problem = (
            "Good at rest, but some reads at full speed failed. "
            "Shorten the cable, or build with a lower --clock-mhz."
        )
    elif isinstance(failure, NoAnswerError):
        problem = "clk is stuck or open: the other wires work, but the crypto FPGA never answers."
    elif failure:
        problem = f"Good at rest, so the clock may be too fast for the cable. {failure}"
    else:
        problem = None
    if problem:
        yield Finding(_WIRES, Health.FAILED, problem)
        return
    found = descriptors[0]
    yield Finding(_WIRES, Health.OK, f"clk and all {wires.tested} others work")
    detail = f"{found.core}, design {found.design_hash}, {found.link} link"
    private = () if _shipped_core(found) else (found.core, found.design_hash)
    yield Finding("Crypto FPGA", Health.OK, detail, private=private)


def _shipped_core(found: Descriptor) -> CoreSpec | None:
    with suppress(InputError):
        if found.algorithms[0] in algorithms():
            spec = described_core(f"{found.algorithms[0]}:{found.architecture}")
            return None if spec.architecture.is_external else spec
    return None


def _check_hashing(port: str, transcript: Transcript) -> Iterator[Finding]:
    try:
        with closing(open_transport(port)) as transport:
            spec = _shipped_core(Device(transport).descriptor())
        if spec is None:
            yield Finding("Digests", Health.NOTE, "Not run on a core of your own. Load sha256.")
            return
        with BoardChecker(spec, transcript.of(open_transport(port)), None) as checker:
            verdict, check = verify(checker), checker.check()
    except BoardError as error:
        yield Finding("Digests", Health.FAILED, str(error))
        return
    detail = f"{verdict.passed} known answers passed, {verdict.failed} failed"
    if wrong := verdict.shortest:
        suspicion = suspect_bitstream(spec, wrong.link, wrong.message, wrong.expected)
        detail = ". ".join([detail, *suspicion])
    outcome = Health.FAILED if verdict.failed else Health.OK
    yield Finding("Digests", outcome, detail, WrongDigestError.exit_status)
    outcomes = {True: Health.OK, False: Health.FAILED, None: Health.NOTE}
    # Why the simulator did not run is told in a tool's words, which may name folders.
    private = () if check.differing or not check.remark else (check.remark,)
    yield Finding("Counts", outcomes[check.equals_simulator], str(check), private=private)
