"""What a board answered in a hardware report, the simulated board answers too.

Every file in `reports/` is replayed, so an owner's report becomes a test by being put there.
"""

import json
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import pytest

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard, Simulation
from host.driver.session import Exchange, Session
from host.transports.transcript import RECEIVED, SENT
from protocol.commands import ARGUMENT_BITS, REGISTER_BYTES, REPORT_BYTES, Opcode, SocRegister
from protocol.descriptor import DESCRIPTOR_BYTES, MAGIC, Descriptor
from protocol.frames import FLUSH, Frame, FrameError, FrameKind, take_frames
from protocol.link import WORD_BYTES
from tests.boards.whole_board import plugged_in

REPORTS = sorted(Path(__file__).with_name("reports").glob("*.json"))


def sessions(lines):
    """The commands and the replies of each session, up to any fault."""
    streams = []
    for line in lines:
        data = bytes.fromhex(line[1:])
        if line[0] == SENT and data.startswith(FLUSH):
            data = data.removeprefix(FLUSH)
            streams.append(defaultdict(bytes, greeting=data))
        else:
            streams[-1][line[0]] += data
    for each in streams:
        yield payload(each[SENT]), payload(each[RECEIVED].partition(each["greeting"])[2])


def payload(data):
    frames, pending = [], bytearray()
    with suppress(FrameError):
        for byte in data:
            pending.append(byte)
            frames += take_frames(pending)
    return b"".join(frame.payload for frame in frames if frame.kind == FrameKind.DATA)


def exchanges(commands, replies):
    """Each answered read or job: its commands, its reply, and the register if it is a read."""
    start = at = size = 0
    while at < len(commands):
        word = int.from_bytes(commands[at : at + WORD_BYTES])
        opcode, argument = divmod(word, 1 << ARGUMENT_BITS)
        words = argument * WORD_BYTES
        sent = {Opcode.LOAD: words, Opcode.LOAD_LAST: words, Opcode.WRITE: REGISTER_BYTES}
        answered = {
            Opcode.FETCH_MORE: words,
            Opcode.FETCH: words + REPORT_BYTES,
            Opcode.READ: REGISTER_BYTES,
        }
        at += WORD_BYTES + sent.get(opcode, 0)
        size += answered.get(opcode, 0)
        if opcode in (Opcode.FETCH, Opcode.READ):
            if len(replies) < size:
                return
            yield commands[start:at], replies[:size], argument if opcode == Opcode.READ else None
            start, size, replies = at, 0, replies[size:]


def replay(report):
    """How many jobs and wire patterns were compared, and how many of them differ.

    The other registers and the descriptor say which board and build it is, so they may differ.
    """
    recorded = [each for pair in sessions(report["exchange"]) for each in exchanges(*pair)]
    descriptors = {reply for _, reply, _ in recorded if reply.startswith(MAGIC)}
    [loaded] = {Descriptor.decode(each[:DESCRIPTOR_BYTES]) for each in descriptors}
    core = find_core(f"{loaded.algorithms[0]}:{loaded.architecture}")
    asked = [Exchange(lambda sent=sent: [sent], len(reply)) for sent, reply, _ in recorded]
    with closing(SimulatedBoard.with_core(core, loaded.link, Simulation())) as board:
        equal = [
            ours == theirs
            for ours, (_, theirs, register) in zip(Session(board).run(asked), recorded)
            if register in (None, SocRegister.SENSE) and theirs not in descriptors
        ]
    return len(equal), equal.count(False)


def with_a_wrong_count(lines):
    """The last job's report is one cycle off, in a frame that is otherwise sound."""
    last = max(number for number, line in enumerate(lines) if line.startswith(SENT + FLUSH.hex()))
    received = bytearray.fromhex("".join(e[1:] for e in lines[last:] if e[0] == RECEIVED))
    frames = take_frames(received[received.index(bytes.fromhex(lines[last][1:])[len(FLUSH) :]) :])
    at = max(number for number, frame in enumerate(frames) if frame.payload)
    words = frames[at].payload
    frames[at] = frames[at]._replace(payload=words[:-1] + bytes([words[-1] ^ 1]))
    sent = [line for line in lines[last:] if line[0] == SENT]
    return [*lines[:last], *sent, RECEIVED + b"".join(map(Frame.encode, frames)).hex()]


def test_a_report_of_the_simulated_ulx3s_replays_and_a_changed_one_does_not(
    cli, tmp_path, monkeypatch
):
    # A simulated clock cannot keep up with the host's.
    monkeypatch.setattr("host.doctor._CLOCK_TOLERANCE", 1e9)
    with plugged_in("ulx3s") as port:
        assert cli("doctor", "--port", port, "--report", tmp_path / "report.json").status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    compared, differing = replay(report)

    assert compared > 128 and differing == 0
    assert replay({"exchange": with_a_wrong_count(report["exchange"])}) == (compared, 1)


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_an_owners_report_replays(path):
    compared, differing = replay(json.loads(path.read_text()))
    assert compared and not differing
