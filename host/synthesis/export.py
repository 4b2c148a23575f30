"""Writing a core as stand-alone Verilog, with a vendor tool's project if one is wanted."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from boards.cores import find_core
from boards.tools.own_files import write_files
from boards.tools.synthesis.job import Settings
from boards.tools.synthesis.targets import find_target
from boards.tools.synthesis.vendor import Vendor
from host.measurement import Scope
from host.synthesis.designs import design_hash
from host.synthesis.export_header import header
from host.synthesis.request import Request
from host.synthesis.scopes import scope_design
from protocol.errors import InputError
from protocol.link import Link


@dataclass(frozen=True)
class Exported:
    """`command` runs the vendor's project, in its folder."""

    top: str
    files: list[str]
    inputs: dict[str, int]
    outputs: dict[str, int]
    command: str | None


def export_core(
    core: str,
    folder: Path,
    scope: Scope = Scope.FIFO,
    link: Link | None = None,
    vendor: str | None = None,
    settings: Settings | None = None,
    force: bool = False,
) -> Exported:
    """Write the very Verilog that `synthesise` takes, under a header. `force` replaces files."""
    settings = settings or Settings()
    target = find_target(vendor) if vendor else None
    if not isinstance(target, Vendor) and settings != Settings():
        raise InputError("A project, with its device and clock, is for vivado, ise or quartus.")
    spec = find_core(core)
    request = Request(vendor or Request.target, scope, link, settings)
    chosen = request.link or spec.default_link
    design = scope_design(spec, request.scope, chosen)
    job = request.job(spec, design)
    files, command = dict(job.design.files), None
    if isinstance(target, Vendor):
        files, command = target.project(job), " ".join(target.command)

    used = chosen if request.scope is Scope.LINK else None
    words = ["checker", "export", core, "--scope", request.scope]
    if used:
        words += ["--link", used]
    if job.design != design:
        words += ["--target", request.target]
    comment = header(
        spec, design, used, design_hash(spec, request.scope, chosen), shlex.join(words)
    )
    files[f"{design.top}.v"] = comment + files[f"{design.top}.v"]
    contents = {folder / name: text.encode() for name, text in files.items()}
    write_files(contents, replace=contents if force else (), kind="export")
    return Exported(design.top, list(files), design.inputs, design.outputs, command)
