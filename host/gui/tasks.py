"""The work behind each button: calls of the Checker API that send plain data to the window."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from boards.simulation.board import SimulatedBoard, Simulation
from boards.tools.own_files import whole_waveform
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message, envelope, padded, padded_bits
from crypto_fpga.model import model_digest
from host.checker import SIMULATOR, Checker
from host.gui.requests import MessageInput, Picked
from host.gui.worker import Reporter
from host.measurement import Cycles, Measurement
from host.report import Report, save
from host.results.store import Store
from host.verify import Verdict, verify
from host.verify.diagnosis import Mismatch
from host.verify.soak import soak
from protocol.errors import InputError, WrongDigestError

RECORDED_CYCLES = 50_000
SHOWN_BLOCKS = 48
TRACED_FAILURES = 5
LISTED_FAILURES = 100


class Blocks(NamedTuple):
    """The first and last blocks of a padded message, by their numbers from 0.

    `start` counts the bytes before the message, which encode a key or a customisation string.
    """

    start: int
    message_bits: int
    total: int
    shown: dict[int, bytes]


class Digests(NamedTuple):
    """The cycles of a wrong digest are no result, and are `None`."""

    got: bytes
    expected: bytes
    cycles: Cycles | None


class Signals(NamedTuple):
    wires: dict[str, list[int]]


class VectorCounts(NamedTuple):
    passed: int
    failed: int
    skip_reasons: dict[str, int]


class FailedVector(NamedTuple):
    place: str
    diagnosis: str
    message: MessageInput | None


class SavedFiles(NamedTuple):
    files: list[Path]


def hash_message(reporter: Reporter, choice: Picked, given: MessageInput) -> None:
    message = given.message()
    with _open(reporter, given.keyed(choice)) as checker:
        reporter.send(_blocks(checker.algorithm, message))
        try:
            measurement = _recorded_hash(reporter, checker, message)
        except WrongDigestError:
            [(_, digest, _)] = checker.run_unchecked([message])
            reporter.send(Digests(digest, model_digest(checker.algorithm, message), None))
            raise
        # `Checker.hash` returns only a digest that equals the model's.
        reporter.send(Digests(measurement.digest, measurement.digest, measurement.cycles))


def save_waveform(reporter: Reporter, choice: Picked, given: MessageInput, path: Path) -> None:
    """Repeat a run with every signal traced. A wrong digest is when one wants it most."""
    message = given.message()
    if given.form == "file" and path.exists() and path.samefile(given.path):
        raise InputError(f"The waveform would overwrite the message {path}. Name another file.")
    # The dialog has asked before it chose a file that exists.
    with (
        whole_waveform(path, replace=True) as traced,
        _open(reporter, given.keyed(choice), Simulation(trace=traced)) as checker,
    ):
        reporter.progress(None, "Tracing")
        list(checker.run_unchecked([message]))
    reporter.send(SavedFiles([path]))


def run_vectors(reporter: Reporter, choice: Picked, files: Sequence[str] | None) -> None:
    """Known-answer files (the shipped one if the list is empty), or else random messages."""
    latest: Verdict | None = None
    listed: list[Mismatch] = []

    def list_failure(mismatch: Mismatch | None) -> None:
        if mismatch and not any(mismatch is each for each in listed):
            listed.append(mismatch)
            is_shortest = latest is not None and mismatch is latest.shortest
            looks_inside = len(listed) <= TRACED_FAILURES or is_shortest
            reporter.send(_failure(replace(mismatch, looks_inside=looks_inside)))

    def on_progress(verdict: Verdict) -> None:
        nonlocal latest
        latest = verdict
        if len(listed) < LISTED_FAILURES:
            list_failure(verdict.latest)
        if reporter.is_due():
            reporter.send(VectorCounts(verdict.passed, verdict.failed, verdict.skip_reasons))
            reporter.progress(None if files is None else verdict.progress, "Checking")

    try:
        with _open(reporter, choice) as checker:
            if files is None:
                soak(checker, on_progress=on_progress)
            else:
                verify(checker, files, on_progress)
    finally:
        if latest is not None:
            reporter.send(VectorCounts(latest.passed, latest.failed, latest.skip_reasons))
            list_failure(latest.shortest)


def export(
    reporter: Reporter, report: Report, path: Path, results: Path | None, fragments: bool
) -> None:
    """The dialog has asked before replacing `path`, but not about the figures beside it."""
    reporter.progress(None, "Writing")
    store = Store(results).path
    reporter.send(SavedFiles(save(report, path, replace=[path], keep=[store], fragments=fragments)))


def _open(reporter: Reporter, choice: Picked, simulation: Simulation | None = None) -> Checker:
    doing = "Building the simulated board" if choice.port == SIMULATOR else "Connecting"
    reporter.progress(None, doing)
    checker = Checker(choice.core, choice.port, choice.link, simulation)
    reporter.send(checker.setup)
    return checker


def _recorded_hash(reporter: Reporter, checker: Checker, message: Message) -> Measurement:
    """Hash, and send the link's signals even if the core hangs or is wrong."""
    total_bytes, sent = padded_bits(checker.algorithm, message) // 8, 0

    def on_sent(size: int) -> None:
        nonlocal sent
        sent += size
        if reporter.is_due():
            reporter.progress(sent / total_bytes, "Hashing")

    board = checker.transport
    if not isinstance(board, SimulatedBoard):
        return checker.hash(message, on_sent=on_sent)
    board.record_link(RECORDED_CYCLES)
    try:
        return checker.hash(message, on_sent=on_sent)
    finally:
        reporter.send(Signals(board.link_recording()))


def _blocks(algorithm: HashFunction, message: Message) -> Blocks:
    size, half = algorithm.block_bits // 8, SHOWN_BLOCKS // 2
    count = padded_bits(algorithm, message) // algorithm.block_bits
    head = tail = b""
    for run, _ in padded(algorithm, message):
        head += run[: half * size - len(head)]
        tail = (tail + run)[-half * size :]
    shown: dict[int, bytes] = {}
    for first, data in ((0, head), (count - len(tail) // size, tail)):
        shown |= {first + n: data[n * size : (n + 1) * size] for n in range(len(data) // size)}
    return Blocks(len(envelope(algorithm, message).before), message.bits, count, shown)


def _failure(mismatch: Mismatch) -> FailedVector:
    bits, digits = mismatch.message.bits, mismatch.message_hex
    place = f", {Path(mismatch.file).name} line {mismatch.line}" if mismatch.file else ""
    output = str(mismatch.message.output_bits or "")
    partial, keying = str(bits) if bits % 8 else "", mismatch.message.keying
    message = (
        None if digits is None else MessageInput("hex", digits, partial, output, keying=keying)
    )
    return FailedVector(f"{bits} bits{place}", mismatch.explain(), message)
