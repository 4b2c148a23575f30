"""A ULX3S on a desk: its simulated top level behind a serial port, and a cable that can be pulled.

openFPGALoader is a stand-in, which has the Verilog beside the bitstream simulated. With
`no_routing`, so are Yosys, nextpnr and ecppack, and the bitstream is an empty file.
"""

import threading
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest

from boards.building.ecp5 import Ecp5
from boards.hardware import find_board
from boards.simulation.serve import Server
from host.on_board.station import _build
from protocol.errors import ToolError
from protocol.ftdi import UART
from tests.boards.whole_board import projects, simulate
from tests.usb.rig import simulated_board

# This core is made not to fit.
TOO_LARGE = "sha512"


@contextmanager
def without_routing(fits=True):
    def run(flow, project, part, core, folder):
        if not fits:
            raise ToolError("It does not fit.")
        (folder / Path(part.bitstream).name).touch()
        return part

    # Another name for the tools keeps these empty files apart from real bitstreams in the cache.
    with patch.multiple(Ecp5, run=run, require_tools=lambda flow: "stand-in"):
        yield


def build_without_routing(rig, job):
    with without_routing(fits=not job[0].startswith(f"{TOO_LARGE}:")):
        return _build(rig, job)


@pytest.fixture
def no_routing(monkeypatch):
    # Builds run in processes of their own, which a patch made here would not reach.
    monkeypatch.setattr("host.on_board.station._build", build_without_routing)


def after_bytes(board, count, action):
    """Have `action` change the first piece that takes the board's input past `count` bytes."""
    write, seen = board.write, 0

    def counting(data):
        nonlocal seen
        before, seen = seen, seen + len(data)
        write(action(data) if before <= count < seen else data)

    board.write = counting
    return board


@contextmanager
def lost_after(board, count):
    """The port of a board that is unplugged once it has taken so many bytes."""
    stop = threading.Event()
    server = Server(after_bytes(board, count, lambda data: stop.set() or data))
    thread = threading.Thread(target=server.run, args=[stop], daemon=True)
    thread.start()
    yield server.path
    stop.set()
    thread.join()


class Desk:
    """`loads` are the bitstreams so far.

    `pulls` says in which of the loads, from 1, the cable is pulled, and after how many bytes.
    The board then loses its design, and is plugged in again the first `replugs` times.
    """

    def __init__(self, folder, monkeypatch):
        self._monkeypatch = monkeypatch
        self.port, self.request = folder / "ttyUSB0", folder / "request"
        self.loads, self.pulls, self.replugs = [], {}, 0
        self._board = find_board("ulx3s")
        self._projects = projects(self._board)
        self._closed, self._pulled = threading.Event(), threading.Event()
        self.plug_in()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def plug_in(self):
        """After power-up the FPGA runs some other design, from its flash."""
        self._server, self._stop = Server(simulated_board(UART)), threading.Event()
        self._serving = threading.Thread(target=self._server.run, args=[self._stop], daemon=True)
        self._serving.start()
        self.port.symlink_to(self._server.path)

    def unplug(self):
        self.port.unlink(missing_ok=True)
        self._stop.set()
        self._serving.join()

    def close(self):
        self._closed.set()
        self._watcher.join()
        self.unplug()

    def _watch(self):
        while not self._closed.wait(0.02):
            if self._pulled.is_set():
                self._pulled.clear()
                self._closed.wait(1)
                self.unplug()
                if self.replugs and not self._closed.wait(1):
                    self.replugs -= 1
                    self.plug_in()
            if self.request.exists():
                try:
                    # A loader is also run to list what it knows.
                    if (asked := Path(self.request.read_text().strip())).is_file():
                        self._load(asked)
                finally:
                    self.request.unlink()

    def _load(self, bitstream):
        self.loads.append(bitstream)
        files = {path.name: path.read_text() for path in bitstream.parent.glob("*.v")}
        board = simulate(self._board, self._projects, files)
        if count := self.pulls.get(len(self.loads)):
            after_bytes(board, count, partial(self._pull, board))
        self._server.load(board)

    def _pull(self, board, data):
        """The board stops hearing a second before its port goes, so that some replies arrive."""
        if not self.replugs:
            # No test need wait for a board that will not come.
            self._monkeypatch.setattr("host.on_board.station.REPLUG_S", 0.2)
        board.write = lambda data: None
        self._pulled.set()
        return data


@pytest.fixture
def desk(tmp_path, stand_in, monkeypatch):
    with closing(Desk(tmp_path, monkeypatch)) as desk:
        script = f"""
            for bitstream; do :; done
            echo "$bitstream" > "{desk.request}.new" && mv "{desk.request}.new" "{desk.request}"
            while [ -e "{desk.request}" ]; do sleep 0.05; done
        """
        stand_in("openFPGALoader", script)
        yield desk
