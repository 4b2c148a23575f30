"""Compiling a design with Verilator into a shared library, cached by content."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from boards.tools.cache import cached, cached_value
from boards.tools.run import ToolFailedError, find_tool, run_tool
from crypto_fpga.external.hdl import CONVERTED_MARK, has_users_sources
from crypto_fpga.gateware.verilog import Design

HARNESS = Path(__file__).with_name("model.cpp")
LIBRARY = "model.so"
BUILD_TIMEOUT_S = 1800

_VERILATOR_OPTIONS = (
    *("--cc", "--prefix", "Vtop", "--Mdir", "generated", "-O3", "--x-assign", "fast"),
    # Accept what other simulators accept: lint is not our job, and delays mean nothing here.
    *("-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wno-BLKANDNBLK", "--no-timing"),
    *("--timescale", "1ns/1ps"),
)
# Verilator takes a loop that resets an array only if it may unroll it, which slows other builds.
_UNROLL_LONG_LOOPS = ("--unroll-count", "70000", "--unroll-stmts", "10000000")
# A waveform shows the whole state, however it is named and laid out.
_TRACE_OPTIONS = (
    *("--trace", "--trace-underscore"),
    *("--trace-max-array", "256", "--trace-max-width", "65536"),
)
_COMPILER_OPTIONS = ("-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", "-w")
# A user's core that is written bit by bit gives so much C++ that optimising it in full takes
# minutes. What Verilator calls slow runs only once.
_LARGE_BYTES = 2 << 20
_UNOPTIMISED = '#pragma GCC push_options\n#pragma GCC optimize("O0")\n{}\n#pragma GCC pop_options'
# The nets between the gates of converted VHDL are many, and their names are only numbers.
# Verilator would take long to find them by patterns of its own.
_NUMBERED_NET = re.compile(r"^  (wire|reg) (\[\d+:0\] )?n\d+;$", re.MULTILINE)
_UNTRACED = r"/*verilator tracing_off*/\g<0>/*verilator tracing_on*/"
# A traced vector of single bits is put together one bit at a time. With each of those steps
# written out word by word, the C++ would grow with the square of its width.
_KEEP_WIDE_OPERATIONS = ("--expand-limit", "4")

_RUNTIME = ("verilated.cpp", "verilated_threads.cpp")

# Shared by the runtime and every model. A core's `$display` must stay off standard output.
_PRELUDE = """
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_TIME_CONTEXT
#define VL_PRINTF(...) fprintf(stderr, __VA_ARGS__)
#include <verilated.h>
"""

# A user's loop that never ends takes no clock cycle, so no watchdog would see it.
_LOOP_GUARD = """
#define WHILE(...) for (int turns = 0; (__VA_ARGS__); ++turns < 1 << 24 ? void() : \\
    throw std::runtime_error("it hangs in a loop that never ends"))
"""
# A `$display` in a clocked block would bury the verdict. Its name depends on Verilator's version.
_DISPLAY_GUARD = """
static bool may_display() {
    static const char* const setting = std::getenv("CHECKER_DISPLAYS");
    static const long limit = setting ? std::atol(setting) : 10;
    static long count = 0;
    if (count++ == limit && limit)
        fputs("The core displays more. Set CHECKER_DISPLAYS=100000 to see that.\\n", stderr);
    return count <= limit;
}
#define VL_WRITEF(...) (may_display() ? VL_WRITEF(__VA_ARGS__) : void())
#define VL_WRITEF_NX(...) (may_display() ? VL_WRITEF_NX(__VA_ARGS__) : void())
#define TO_TERMINAL(file) ((file) >> 31 ? (file) << 1 <= 4 : (file) & 1)
#define VL_FWRITEF(file, ...) \\
    (!TO_TERMINAL(IData(file)) || may_display() ? VL_FWRITEF(file, __VA_ARGS__) : void())
#define VL_FWRITEF_NX(file, ...) \\
    (!TO_TERMINAL(IData(file)) || may_display() ? VL_FWRITEF_NX(file, __VA_ARGS__) : void())
"""


def find_verilator() -> str:
    """The one that CHECKER_VERILATOR names, else the newest on the PATH or beside this Python."""
    if named := os.environ.get("CHECKER_VERILATOR"):
        return find_tool(named, "CHECKER_VERILATOR names it. Correct or unset that.")
    folders = [*os.get_exec_path(), str(Path(sys.executable).parent)]
    found = (shutil.which("verilator", path=folder) for folder in folders)
    programs = list({Path(path).resolve(): path for path in found if path}.values())
    if len(programs) > 1:
        return max(programs, key=lambda path: _numbers(_version(path)))
    return find_tool(
        "verilator",
        "The simulated board needs Verilator 5: `apt install verilator`, "
        "`brew install verilator` or `conda install -c conda-forge verilator`.",
    )


def find_compiler() -> str:
    return find_tool(
        os.environ.get("CXX", "c++"), "Verilator needs a C++ compiler: `apt install g++`."
    )


def toolchain_key() -> tuple[object, ...]:
    """Changes when the tools or the harness do. Asking Verilator its version would be slow."""
    stats = [Path(tool).stat() for tool in (find_verilator(), find_compiler())]
    tools = [(stat.st_size, stat.st_mtime_ns) for stat in stats]
    return (tools, _verilator_options(), _COMPILER_OPTIONS, _PRELUDE, HARNESS.read_text())


def _verilator_options() -> tuple[str, ...]:
    """Newer versions check assertions unasked. A verdict must not depend on the version."""
    if _numbers(verilator_version()) > [5, 30]:
        return (*_VERILATOR_OPTIONS, "--no-assert")
    return _VERILATOR_OPTIONS


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def verilator_version() -> str:
    return _version(find_verilator())


@cache
def _version(program: str) -> str:
    stat = Path(program).stat()
    key = (program, stat.st_size, stat.st_mtime_ns)
    printed = cached_value("verilator", key, lambda: run_tool([program, "--version"], Path(), 60))
    version = re.search(r"Verilator (\S+)", printed)
    return version[1] if version else "0"


def compile_library(sources: list[str | Path], folder: Path, *options: str | Path) -> None:
    command = [find_compiler(), *_COMPILER_OPTIONS, *options, "-shared", "-pthread", *sources]
    run_tool([*command, "-o", LIBRARY], folder, BUILD_TIMEOUT_S)


def verilate(design: Design, folder: Path, *options: str) -> None:
    """Write the design's C++ into the subfolder `generated`."""
    command = [find_verilator(), *_verilator_options(), "--top-module", design.top, *options]
    command += design.write(folder)
    try:
        run_tool(command, folder, BUILD_TIMEOUT_S)
    except ToolFailedError as error:
        if not re.search("BLKLOOPINIT|unroll-count", error.log):
            raise
        run_tool([*command, *_UNROLL_LONG_LOOPS], folder, BUILD_TIMEOUT_S)


def build_model(design: Design, trace: bool = False) -> Path:
    """The library for `Model`. With `trace` it writes a waveform."""
    options = (*_TRACE_OPTIONS, *(_KEEP_WIDE_OPERATIONS if _guards(design) else ()))

    def build(folder: Path) -> None:
        if trace:
            files = {name: _with_nets_untraced(text) for name, text in design.files.items()}
            verilate(replace(design, files=files), folder, *options)
        else:
            verilate(design, folder)
        compile_model(design, folder, trace)

    key = (design.content_hash, trace and options, toolchain_key(), *_guards(design))
    return cached("model", key, build) / LIBRARY


def _with_nets_untraced(text: str) -> str:
    own, mark, converted = text.partition(CONVERTED_MARK)
    return own + mark + _NUMBERED_NET.sub(_UNTRACED, converted)


def compile_model(design: Design, folder: Path, trace: bool = False, appended: str = "") -> None:
    """Turn what `verilate` wrote into the library, with the harness and any C++ that follows it."""
    # One translation unit reads Verilator's headers once, which is most of a small build.
    generated = sorted(path.name for path in (folder / "generated").glob("*.cpp"))
    ports = " ".join(f"X({name})" for name in design.inputs | design.outputs)
    defines = [f"#define VM_TRACE {trace:d}", f"#define PORTS(X) {ports}"]
    lines = [*defines, HARNESS.read_text(), appended]
    if guards := _guards(design):
        lines += guards
        for path in (folder / "generated").glob("*.cpp"):
            path.write_bytes(re.sub(rb"(?m)^( +)while \(", rb"\1WHILE (", path.read_bytes()))
    size = sum((folder / "generated" / name).stat().st_size for name in generated)
    is_hasty = bool(guards) and (trace or size > _LARGE_BYTES)
    for name in generated:
        line = f'#include "generated/{name}"'
        lines.append(_UNOPTIMISED.format(line) if is_hasty and "__Slow" in name else line)
    (folder / "all.cpp").write_text("\n".join(lines))
    objects = [_runtime(*_RUNTIME), *([_runtime("verilated_vcd_c.cpp")] if trace else [])]
    options = ["-include", str(_header()), "-Igenerated", *_include_options()]
    if is_hasty:
        options.append("-O0" if trace and size > _LARGE_BYTES else "-O1")
    compile_library(["all.cpp", *objects], folder, *options)
    shutil.rmtree(folder / "generated")


def _guards(design: Design) -> list[str]:
    return [_LOOP_GUARD, _DISPLAY_GUARD] if has_users_sources(design) else []


@cache
def _include_folder() -> Path:
    root = run_tool([find_verilator(), "--getenv", "VERILATOR_ROOT"], Path.home(), 60)
    return Path(root.splitlines()[-1]) / "include"


def _include_options() -> list[str]:
    return [f"-I{_include_folder()}", f"-I{_include_folder() / 'vltstd'}"]


def prepare_runtime() -> None:
    """Build what every model is linked with. On a first run this can go on beside other work."""
    with ThreadPoolExecutor() as pool:
        for job in (pool.submit(_header), pool.submit(_runtime, *_RUNTIME)):
            job.result()


def _header() -> Path:
    """The prelude, precompiled."""

    def build(folder: Path) -> None:
        _compile_with_prelude(folder, "-x", "c++-header", "prelude.h")

    return cached("header", toolchain_key(), build) / "prelude.h"


def _runtime(*sources: str) -> Path:
    """Some of Verilator's own sources, as one object. They take little of a simulation's time."""

    def build(folder: Path) -> None:
        (folder / "all.cpp").write_text("".join(f'#include "{name}"\n' for name in sources))
        _compile_with_prelude(folder, "-O1", "-include", "prelude.h", "-c", "all.cpp")

    return cached("runtime", (sources, toolchain_key()), build) / "all.o"


def _compile_with_prelude(folder: Path, *arguments: str) -> None:
    (folder / "prelude.h").write_text(_PRELUDE)
    compiler = [find_compiler(), *_COMPILER_OPTIONS, *_include_options(), "-pthread"]
    run_tool([*compiler, *arguments], folder, BUILD_TIMEOUT_S)
