"""A rig that has passed its checks: it builds cores, and puts them on the board."""

import shlex
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from boards.building.board import Board
from boards.building.build import Built, build_in_cache, first_timing, wired_link
from boards.building.manifest import FpgaRole
from boards.building.pin_file import PinsNeededError
from boards.cores import find_core
from boards.hardware import find_board
from crypto_fpga.catalog import CoreSpec
from host.driver.device import Device
from host.driver.load import confirm, load_part, real_port
from host.driver.programmers import Programmer, chip_behind, choose_programmer
from host.driver.runners import BoardRunner
from host.on_board.fitted import fitted_device
from host.on_board.rig import Rig
from host.parallel import in_parallel
from host.transports import open_transport
from host.transports.rates import split_rate, with_rate
from protocol.errors import BoardError, CheckerError, InputError, ToolError
from protocol.link import Link

# A vendor's tool takes gigabytes, so there is not one for each processor.
BUILDERS = 2
# How long a board may be away before the run ends.
REPLUG_S = 60
_LOAD_ATTEMPTS = 3

Say = Callable[[str], object]


class Station:
    """Making one checks all that can be checked before a long build: options, tools and the port.

    identity : Tells this board from another of its kind, whatever its serial device is called.
    """

    def __init__(self, rig: Rig):
        rig = replace(rig, baud=split_rate(rig.port or "")[1]) if rig.baud is None else rig
        self.rig, self.board = rig, _describe(rig)
        first_timing(self.board, rig.clock_mhz)
        for fpga in self.board.fpgas.values():
            fpga.flow.require_tools()
        self.port = with_rate(real_port(rig.port, self.board.usb_channel), self.board.baud)
        open_transport(self.port).close()
        if rig.device is None and (device := fitted_device(self.board, self.port)):
            rig.say(f"The board names its FPGA: {device}.")
            self.rig = rig = replace(rig, device=device)
            self.board = _describe(rig)
        self._programmers = {role: self._programmer(role) for role in self.board.fpgas}
        chip = chip_behind(self.port)
        place = chip.port if chip else split_rate(self.port)[0]
        self.identity = self.board.name, rig.device, self.board.seed, place

    def builds(
        self, cores: Sequence[tuple[CoreSpec, Link | None]]
    ) -> Generator[Built | CheckerError, None, None]:
        """In order. The later ones are built while the caller works, until it closes this."""
        jobs = [(spec.reference, wired_link(spec, link)) for spec, link in cores]
        return in_parallel(partial(_build, replace(self.rig, on_progress=None)), jobs, BUILDERS)

    def connect(self, spec: CoreSpec, built: Built, say: Say) -> BoardRunner:
        """Load the board, once it is there, and confirm that it runs this very design."""
        for attempts_left in reversed(range(_LOAD_ATTEMPTS)):
            self._wait_for_port(say)
            say(f"loading, at {built.manifest.clock_hz / 1e6:g} MHz")
            try:
                self._load(spec, built)
                link = Link(built.manifest.link)
                runner = BoardRunner(spec, open_transport(self.port), link, is_ours=False)
                break
            except (BoardError, ToolError):
                # Only a board that was unplugged meanwhile is worth another try.
                if not attempts_left or not self._port_fault():
                    raise
        say("measuring")
        return runner

    def _programmer(self, role: FpgaRole) -> Programmer | None:
        """A JTAG cable stays on the crypto FPGA's header, so it cannot load the control FPGA."""
        rig, loader = self.rig, self.board.fpgas[role].loader
        if role is not FpgaRole.CONTROL:
            return choose_programmer(role, loader, self.port, rig.cable, rig.programmer)
        return choose_programmer(role, loader, self.port, None, None) if loader else None

    def _load(self, spec: CoreSpec, built: Built) -> None:
        manifest = built.manifest
        for part in sorted(manifest.parts, key=lambda each: each.role is not FpgaRole.CONTROL):
            if program := self._programmers[part.role]:
                load_part(manifest, part.role, built.bitstream(part), self.port, program)
                continue
            with closing(open_transport(self.port)) as transport:
                try:
                    confirm(manifest, Device(transport), FpgaRole.CONTROL)
                except BoardError:
                    raise BoardError(self._how_to_load_control(spec, built)) from None

    def _how_to_load_control(self, spec: CoreSpec, built: Built) -> str:
        def options(*names: str) -> list[str]:
            given = {name.replace("_", "-"): getattr(self.rig, name) for name in names}
            return [f"--{name}={value}" for name, value in given.items() if value]

        folder, manifest = f"{self.board.name}-build", built.manifest
        build = ["build", spec.reference, f"--link={manifest.link}", f"--out={folder}"]
        build += options("board", "device", "pins", "clock_mhz")
        load = ["load", folder, "--fpga=control", *options("port", "cable", "programmer")]
        return (
            f"The control FPGA does not run this build's design, at {manifest.clock_hz / 1e6:g} "
            "MHz. Put the JTAG cable on its header, and run:\n"
            f"  checker {shlex.join(build)}\n  checker {shlex.join(load)}\n"
            "Then put the cable on the crypto FPGA's header."
        )

    def _wait_for_port(self, say: Say) -> None:
        deadline = time.monotonic() + REPLUG_S
        if self._port_fault():
            say(f"waiting up to {REPLUG_S} s for {self.port}; plug the board in again")
        while fault := self._port_fault():
            if time.monotonic() > deadline:
                raise fault
            time.sleep(0.2)

    def _port_fault(self) -> BoardError | None:
        try:
            open_transport(self.port).close()
        except BoardError as error:
            return error
        return None


def _describe(rig: Rig) -> Board:
    try:
        pins = Path(rig.pins) if rig.pins else None
        return find_board(rig.board, rig.device, pins, rig.baud, rig.build_seed)
    except PinsNeededError as error:
        command = f"checker build sha256 --board {rig.board} --out build"
        raise InputError(f"{error} `{command}` prints the template.") from None


def _build(rig: Rig, job: tuple[str, Link]) -> Built | CheckerError:
    core, link = job
    try:
        return build_in_cache(find_core(core), _describe(rig), link, rig.clock_mhz)
    except CheckerError as error:
        return error
