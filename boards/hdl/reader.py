"""From a manifest to its Verilog and its ports. The tools run only when a source has changed."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from boards.hdl.files import Files, project_of
from boards.hdl.includes import joined_verilog
from boards.hdl.memories import Gathered, Memories
from boards.hdl.verilog_text import verilog_modules
from boards.hdl.vhdl.ghdl import Ghdl
from boards.tools.cache import cached_value, source_hash
from boards.tools.run import ToolFailedError
from boards.tools.verilator.build import toolchain_key, verilate, verilator_version
from crypto_fpga.external.hdl import FILE_STEM, Hdl
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.sources import Project
from crypto_fpga.gateware.verilog import Design

# Verilator reads every file as SystemVerilog, where `bit` or `final` cannot be a name.
_AS_VERILOG = """`ifdef VERILATOR
`begin_keywords "1364-2005"
`endif
{}`ifdef VERILATOR
`end_keywords
`endif
"""
_LEAVE_NO_TRACE = "`default_nettype wire\n"

_PORT = re.compile(r"VL_(IN|OUT|INOUT)(?:8|16|64|W)?\(&(?:__SYM__)?(\w+),(-?\d+),(-?\d+)")


def read_sources(manifest: Manifest) -> Hdl:
    return read_project(project_of(manifest))


def read_project(project: Project) -> Hdl:
    files = Files(project)
    gathered = _gathered(files)
    memories = Memories(gathered.text, gathered.calls, files)

    def readings(text: str) -> list[Hdl]:
        text += _LEAVE_NO_TRACE
        hdl = Hdl(f"{FILE_STEM}.sv", text, gathered.top, gathered.parameters, {}, {})
        if any(name.lower().endswith(".sv") for name in project.sources):
            return [hdl]
        # SystemVerilog is often saved as .v, so such a file gets a second try.
        return [replace(hdl, file_name=f"{FILE_STEM}.v", text=_AS_VERILOG.format(text)), hdl]

    def first_reading() -> tuple[int, dict[str, int], dict[str, int]]:
        logs = []
        for number, hdl in enumerate(readings(memories.marked)):
            try:
                with TemporaryDirectory() as folder:
                    return number, *_ports(project, hdl, memories, Path(folder))
            except ToolFailedError as error:
                logs.append(error.log)
        raise _explained(project, gathered, logs)

    key = (readings(memories.marked), toolchain_key())
    number, inputs, outputs = cached_value("ports", key, first_reading)
    hdl = readings(memories.text)[number]
    notes, rewritten = tuple(gathered.notes), tuple(gathered.rewritten)
    return replace(hdl, inputs=inputs, outputs=outputs, notes=notes, rewritten=rewritten)


def _gathered(files: Files) -> Gathered:
    project = files.project
    verilog = joined_verilog(files) if project.verilog else ""
    ghdl = Ghdl(files) if project.vhdl else None

    def make() -> Gathered:
        # Imported here, since sources are read far more often than they change.
        from boards.hdl.gathering import gather

        with TemporaryDirectory() as folder:
            return gather(project, verilog, ghdl, Path(folder))

    if ghdl and ghdl.may_read_files:
        return make()
    key = (verilog, ghdl and ghdl.key, project.top, project.parameters, source_hash(__package__))
    return cached_value("sources", key, make)


def _ports(
    project: Project, hdl: Hdl, memories: Memories, folder: Path
) -> tuple[dict[str, int], dict[str, int]]:
    """Verilator's header lists the ports in the same form in every version."""
    options = [f"-G{name}={literal}" for name, literal in hdl.parameters.items()]
    verilate(Design(hdl.top, {hdl.file_name: hdl.text}), folder, "--MMD", *options)
    generated = folder / "generated"
    header = (generated / "Vtop.h").read_text()
    compiled = "".join(path.read_text(errors="replace") for path in generated.glob("*.cpp"))
    read = (generated / "Vtop__ver.d").read_text(errors="replace").partition(" : ")[2].split()
    shutil.rmtree(generated)

    if problem := memories.problem_reached(compiled):
        raise project.error(problem)
    # The design hash would miss what Verilator reads besides the text.
    if "VL_READMEM" in compiled:
        raise project.error("A $readmem is put together by macros. Write it out in one piece.")
    for path in read:
        if path.startswith("/") and not Path(path).name.startswith("verilat"):
            raise project.error(
                f"Only Verilator finds the `include of {path}. List it in `sources`."
            )
    ports: dict[str, dict[str, int]] = {"IN": {}, "OUT": {}, "INOUT": {}}
    for direction, mangled, high, low in _PORT.findall(header):
        name = re.sub(r"__0([0-9A-Fa-f]{2})", lambda code: chr(int(code[1], 16)), mangled)
        ports[direction][name] = abs(int(high) - int(low)) + 1
    if ports["INOUT"]:
        name = min(ports["INOUT"])
        raise project.error(f"`{name}` is an inout port. A core has only inputs and outputs.")
    return dict(sorted(ports["IN"].items())), dict(sorted(ports["OUT"].items()))


def _explained(project: Project, gathered: Gathered, logs: list[str]) -> Exception:
    from boards.hdl.elaboration import is_legal
    from boards.hdl.gathering import no_such_top

    text = gathered.text
    if "--top-module" in logs[0] and "not found" in logs[0]:
        return no_such_top(project, "module", list(verilog_modules(text)))

    def progress(log: str) -> tuple[bool, int]:
        """The language in which Verilator read further is the one that the user wrote."""
        place = re.search(r"%Error\S* (\S+):(\d+):", log)
        position = text.find(f'"{place[1]}"') + int(place[2]) if place else 0
        return "syntax error" not in log, position

    log = max(logs, key=progress)
    # Each error with the lines that show its place, and without the warnings between them.
    errors = re.findall(
        r"(?m)^%Error(?!: Exiting| *: Command Failed).*(?:\n +(?!.*verilator\.org).*)*", log
    )
    shown = "\n".join(errors[:5]) or log[-2000:]
    if not project.verilog:
        heading = "The Verilog made of the VHDL does not compile. This is no fault of your core"
    else:
        heading = f"Verilator cannot compile the sources (paths start at {project.folder}/)"
        if is_legal(text, gathered.top, gathered.parameters):
            shown += (
                f"\nslang finds the sources legal, so the fault may be Verilator "
                f"{verilator_version()}'s. Install a newer Verilator, as with "
                "`conda install -c conda-forge verilator`: the newest on the PATH is used, or the "
                "one that CHECKER_VERILATOR names."
            )
    return ToolFailedError(f"{project.path}: {heading}:\n{shown}", log)
