"""All of a project's sources, in whatever language, as one Verilog text."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

from boards.hdl.elaboration import Unknown, elaborate
from boards.hdl.memories import Gathered
from boards.hdl.mixed import entity_as_module
from boards.hdl.shell import UnfitPort, shell
from boards.hdl.slices import with_safe_slices
from boards.hdl.verilog_text import verilog_modules
from boards.hdl.vhdl.conversion import Conversion
from boards.hdl.vhdl.ghdl import Ghdl, generic_value
from crypto_fpga.external.hdl import CONVERTED_MARK
from crypto_fpga.external.keys import suggestion
from crypto_fpga.external.sources import Project

# The platform's own modules. A user's module of the same name is renamed.
_TAKEN = (
    *("crypto_fpga", "descriptor_rom", "port_registers", "control_top", "crypto_top", "both_top"),
    *("hash_core", "hash_fifo", "hash_axis", "hash_user", "hash_ports", "hash_leakage"),
)


def no_such_top(project: Project, kind: str, names: list[str]) -> Exception:
    hint = suggestion(project.top, names) or f" They hold: {', '.join(names[:20])}."
    return project.error(f"The sources have no {kind} {project.top}.{hint}")


def gather(project: Project, verilog: str, ghdl: Ghdl | None, folder: Path) -> Gathered:
    """`verilog` is the Verilog sources, joined. GHDL works in `folder`."""
    top, text = project.top, verilog
    parameters = {name: _literal(value) for name, value in project.parameters.items()}
    modules = verilog_modules(verilog)
    if ghdl:
        sources_hash = hashlib.sha256(repr([t.source for t in ghdl.texts.values()]).encode())
        text += f"{CONVERTED_MARK} with the hash {sources_hash.hexdigest()}.\n"
        if top not in modules:
            if not ghdl.home_of(top):
                names = [unit for each in ghdl.texts.values() for unit in each.units("entity")]
                raise no_such_top(project, "entity", [*names, *modules])
            generics = {name: generic_value(value) for name, value in project.parameters.items()}
            prefix = "vhdl_" if modules else ""
            converted = Conversion(ghdl, folder, top, generics, modules, prefix).run()
            text, top, parameters = text + converted.text, converted.top, {}

    while verilog and ghdl:
        wanted: dict[str, list[Unknown]] = defaultdict(list)
        for instance in elaborate(text, top, parameters).unknown:
            if ghdl.home_of(instance.module) and instance.module not in verilog_modules(text):
                wanted[instance.module].append(instance)
        if not wanted:
            break
        so_far = Gathered(text, top, parameters, [], [])
        for instances in wanted.values():
            text += entity_as_module(ghdl, folder, instances, so_far, modules)

    for name in _TAKEN:
        if re.search(rf"\bmodule\s+\\?{name}\b", text):
            # Not where it is part of a file's name.
            text = re.sub(rf'(?<![\w$"/]){name}(?![\w$./])', f"user_{name}", text)
            top = f"user_{name}" if top == name else top
    rewritten = ghdl.rewritten_places if ghdl else []
    if not verilog:
        return Gathered(text, top, parameters, [], [], rewritten)
    try:
        if around := shell(text, top, parameters, f"{top}_flat"):
            text += f'`line 1 "ports_of_{top}" 0\n{around}'
            top, parameters = f"{top}_flat", {}
    except UnfitPort as problem:
        raise project.error(str(problem)) from None
    text, unsafe_slices = with_safe_slices(text, top, parameters)
    findings = elaborate(text, top, parameters)
    notes = list(dict.fromkeys([*findings.open_inputs, *unsafe_slices]))
    return Gathered(text, top, parameters, list(findings.calls.values()), notes, rewritten)


def _literal(value: int | bool | str) -> str:
    """A parameter's value. Text is a string, unless it is a number like 8'hff."""
    if isinstance(value, str):
        if re.fullmatch(r"\d*'[sS]?[bodhBODH][\w?]+", value):
            return value
        # Verilog's strings are bytes, and its escapes octal.
        is_plain = {byte for byte in range(0x20, 0x7F) if chr(byte) not in '"\\'}
        characters = (chr(byte) if byte in is_plain else f"\\{byte:03o}" for byte in value.encode())
        return f'"{"".join(characters)}"'
    return str(int(value)) if abs(value) < 1 << 31 else f"64'h{value % (1 << 64):x}"
