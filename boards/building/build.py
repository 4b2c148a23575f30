"""Building a core for a board. Each FPGA's bitstream is kept in the cache by its project."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from boards.building.board import CLOCK, Board, Fpga, FpgaProject
from boards.building.manifest import BITSTREAMS, MANIFEST, BuildManifest, FpgaRole, Part
from boards.building.out_folder import OutFolder
from boards.building.timing import MIN_CLOCK_HZ, BuildTiming, TooFastError
from boards.building.top import make_project
from boards.tools.cache import cached, source_hash
from boards.tools.cache_upkeep import SEAL
from boards.tools.run import ToolFailedError, ToolMissingError
from crypto_fpga.architecture import Architecture
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.top.link import design_hash, link_design
from protocol.errors import InputError, ToolError
from protocol.link import CONDUCTORS, WIRED_LINKS, Link

WIRING = "wiring.md"
_OUTCOME = "outcome.json"
_BOOKKEEPING = (_OUTCOME, SEAL)
_ATTEMPTS = 4
# A new run places differently, so it is asked for a little less than the last one reached.
_MARGIN = 1.05

OnStep = Callable[[str], object]


class _FlowEnd(msgspec.Struct):
    """What a flow made, or else the arguments of its `TooFastError`."""

    part: Part
    missed: tuple[str, float] | None = None


class Built(NamedTuple):
    """A build in the cache. Each of the `folders` has an FPGA's project and what the tools made."""

    manifest: BuildManifest
    folders: dict[FpgaRole, Path]

    def bitstream(self, part: Part) -> Path:
        return self.folders[part.role] / Path(part.bitstream).name


def build(
    spec: CoreSpec,
    board: Board,
    folder: Path,
    link: Link | None = None,
    clock_mhz: float | None = None,
    on_progress: OnStep = lambda text: None,
) -> BuildManifest:
    """Fill `folder` with a project for each FPGA, and with its bitstream if the tools are here.

    Without `clock_mhz`, the board's usual clock is lowered until the design meets it.
    """
    timing, crypto = first_timing(board, clock_mhz), link_design(spec, wired_link(spec, link))
    out = OutFolder(folder)
    # What is in the way shows at once.
    projects = {role: _files(make_project(board, role, timing, crypto)) for role in board.fpgas}
    names = [f"{role}/{name}" for role, files in projects.items() for name in files]
    names += [MANIFEST, WIRING, *BITSTREAMS]
    out.in_the_way(names)
    try:
        manifest, folders = build_in_cache(spec, board, link, clock_mhz, on_progress)
    except ToolError:
        # The earlier build must not be loaded in place of this one.
        out.set_aside(names)
        if out.earlier.exists():
            on_progress(f"The build before this one is now in {out.earlier}.")
        raise
    files = {
        f"{role}/{path.relative_to(source).as_posix()}": path.read_bytes()
        for role, source in folders.items()
        for path in source.rglob("*")
        if path.is_file() and path.name not in _BOOKKEEPING
    }
    if board.link:
        files[WIRING] = wiring_table(board).encode()
    # The manifest comes last, since it marks the build as finished.
    out.fill(files | {MANIFEST: manifest.encode()}, outdated=names)
    if out.earlier.exists():
        on_progress(f"Files that were edited or made by hand are now in {out.earlier}.")
    return manifest


def build_in_cache(
    spec: CoreSpec,
    board: Board,
    link: Link | None = None,
    clock_mhz: float | None = None,
    on_progress: OnStep = lambda text: None,
) -> Built:
    """As `build`, but the files stay in the cache."""
    timing, link = first_timing(board, clock_mhz), wired_link(spec, link)
    crypto = link_design(spec, link)
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            made = [
                _make(fpga, make_project(board, role, timing, crypto), spec, on_progress)
                for role, fpga in board.fpgas.items()
            ]
            break
        except TooFastError as error:
            slower_hz = timing.clock_hz / error.factor / _MARGIN
            if clock_mhz is not None or not attempts_left or slower_hz < MIN_CLOCK_HZ:
                raise ToolError(f"{error} Try a lower --clock-mhz.") from None
            on_progress(str(error))
            timing = BuildTiming.at_most(board.sys_hz, slower_hz)
    parts = [part for part, _ in made]
    manifest = BuildManifest(
        board=board.name,
        core=spec.name,
        link=link,
        design_hash=design_hash(crypto),
        clock_hz=timing.clock_hz,
        usb_channel=board.usb_channel,
        parts=parts,
        baud=board.baud,
        seed=board.seed,
    )
    return Built(manifest, {part.role: folder for part, folder in made})


def first_timing(board: Board, clock_mhz: float | None) -> BuildTiming:
    return BuildTiming.at_most(
        board.sys_hz, board.clock_hz if clock_mhz is None else clock_mhz * 1e6
    )


def wired_link(spec: CoreSpec, link: Link | None) -> Link:
    link = link or spec.default_link
    if link not in WIRED_LINKS:
        raise InputError(f"A board needs a link between its FPGAs: {', '.join(WIRED_LINKS)}.")
    return link


def wiring_table(board: Board) -> str:
    lines = [
        f"# The link of {board.name}\n",
        "| Signal | Driven by | Label | Control FPGA pin | Crypto FPGA pin |",
        "|---|---|---|---|---|",
    ]
    for name, wire in board.link.items():
        driver = "control" if name == CLOCK or CONDUCTORS[name].wire.to_core else "crypto"
        lines.append(f"| {name} | {driver} | {wire.label} | {wire.control} | {wire.crypto} |")
    return "\n".join(lines) + "\n"


def _make(
    fpga: Fpga, project: FpgaProject, spec: CoreSpec, on_progress: OnStep
) -> tuple[Part, Path]:
    """One FPGA and its folder. A missed timing is kept too, so that no run is made twice."""
    role, files = project.role, _files(project)

    def fill(folder: Path) -> None:
        clock = f"{project.timing.clock_hz / 1e6:g} MHz"
        on_progress(f"Building {role}/ for the {project.device} at {clock}.")
        Design(role.top, files).write(folder)
        part = Part(role, project.device, fpga.loader)
        try:
            part = fpga.flow.run(project, part, spec.architecture, folder)
        except TooFastError as error:
            outcome = _FlowEnd(part, missed=(str(error), error.factor))
        else:
            bitstream = folder / Path(part.bitstream).name
            if part.to_do is None and not bitstream.exists():
                raise ToolFailedError(f"The tools ended well, but left no {bitstream}.")
            outcome = _FlowEnd(part)
        (folder / _OUTCOME).write_bytes(msgspec.json.encode(outcome))

    made_by = _tools(fpga), source_hash("boards.building", "boards.tools.synthesis")
    made_of = project.device, fpga.loader, project.timing, project.seed, sorted(files.items())
    folder = cached("bitstreams", (made_by, made_of, _needs(role, spec.architecture)), fill)
    outcome = msgspec.json.decode((folder / _OUTCOME).read_bytes(), type=_FlowEnd)
    if outcome.missed:
        raise TooFastError(*outcome.missed)
    return outcome.part, folder


def _tools(fpga: Fpga) -> str | None:
    """`None` if they are not here: a vendor's flow then leaves just the project."""
    try:
        return fpga.flow.require_tools()
    except ToolMissingError:
        return None


def _needs(role: FpgaRole, core: Architecture) -> tuple[bool, ...]:
    """What a flow takes from the core beside its Verilog. All cores share a control FPGA."""
    return () if role is FpgaRole.CONTROL else (core.uses_block_ram, core.uses_dsp)


def _files(project: FpgaProject) -> dict[str, str]:
    return {**project.design.files, **project.files}
