"""What to synthesise a core for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

import msgspec

from boards.power.library_files import read_file, read_liberty
from boards.tools.synthesis.job import Job, Settings
from boards.tools.synthesis.targets import find_target
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from host.measurement import Scope
from protocol.errors import InputError
from protocol.link import Link

MAX_EFFORT = 1000


@dataclass(frozen=True)
class Request:
    """A target, a scope and the flow's settings. A request that cannot be met is refused here.

    link     : For the scope `link`; by default the core's own, which is `classic` if built in.
    effort   : The most runs to spend on a search for better settings.
    map_only : Stop before placement: area, and no Fmax.
    liberty  : The files of a cell library, or its one file, in place of the ASIC target's own.
    lef      : The LEF files of its technology and its cells, in that order, for a layout.
    """

    target: str = "ecp5"
    scope: Scope = Scope.FIFO
    link: Link | None = None
    settings: Settings = Settings()
    effort: int = 1
    map_only: bool = False
    liberty: Sequence[Path] = ()
    lef: Sequence[Path] = ()

    def __post_init__(self) -> None:
        target = find_target(self.target)
        target.complete(self.settings)
        object.__setattr__(self, "scope", _member(Scope, self.scope))
        if self.link is not None:
            object.__setattr__(self, "link", _member(Link, self.link))
        if self.link is Link.PORTS:
            raise InputError(
                "`ports` is no link. Its design is the scope `fifo`, or `core` for your own core."
            )
        if self.link not in (None, Link.CLASSIC) and self.scope is not Scope.LINK:
            raise InputError(f"The scope {self.scope} has no link. Choose the scope `link`.")
        if not 1 <= self.effort <= MAX_EFFORT:
            raise InputError(f"The effort is a number of runs, from 1 to {MAX_EFFORT}.")
        if self.effort > 1 and (self.map_only or target.method == "mapped"):
            raise InputError("Effort is spent on a higher Fmax, and mapping alone gives none.")
        if self.map_only and target.method == "vendor":
            raise InputError(f"{target.name} runs its whole flow. To map only, choose a family.")
        object.__setattr__(self, "liberty", _paths(self.liberty))
        if self.liberty and target.area_unit != "GE":
            raise InputError(f"{target.name} is an FPGA. A Liberty file is for the target asic180.")
        object.__setattr__(self, "lef", _paths(self.lef))
        if self.lef and target.method != "layout":
            raise InputError(f"{target.name} has no layout. LEF files are for asic180-layout.")
        if target.method == "layout" and self.liberty and not (self.lef or self.map_only):
            raise InputError("A layout of your own cells needs their LEF files too: give --lef.")

    def job(self, spec: CoreSpec, design: Design, liberty: str | None = None) -> Job:
        """Block RAM and DSPs are off unless the architecture asks for them."""
        target, wants = find_target(self.target), spec.architecture
        settings = target.complete(self.settings)
        if target.area_unit == "GE" and settings.clock_mhz is None:
            settings = replace(settings, clock_mhz=wants.asic_clock_mhz)
        design = target.fitted(design, settings)
        job = Job(design, settings, wants.uses_block_ram, wants.uses_dsp, self.map_only, liberty)
        return replace(job, lefs=[read_file(each, "LEF file", "END") for each in self.lef])

    def to_json(self, core: str) -> dict[str, Any]:
        files = [str(each.absolute()) for each in self.liberty]
        liberty = files if len(files) > 1 else next(iter(files), None)
        lef = [str(each.absolute()) for each in self.lef]
        return {"core": core} | asdict(self) | {"liberty": liberty, "lef": lef}

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> Self:
        liberty = entry.get("liberty") or []
        entry = {**entry, "liberty": [liberty] if isinstance(liberty, str) else liberty}
        try:
            return msgspec.convert(entry, cls, dec_hook=lambda path_type, text: path_type(text))
        except msgspec.ValidationError as error:
            raise InputError(f"The stored request is damaged: {error}.") from None

    def read_liberty(self) -> str | None:
        return read_liberty(self.liberty) if self.liberty else None


def as_measured(spec: CoreSpec, link: Link, target: str) -> Request:
    """For the very design whose cycles are counted on `link`."""
    if link is not Link.PORTS:
        return Request(target, Scope.LINK, link)
    if spec.user and spec.user.manifest.has_own_link:
        return Request(target, Scope.LINK, spec.default_link)
    return Request(target, Scope.CORE if spec.user else Scope.FIFO)


def _member(names: type[StrEnum], value: str) -> StrEnum:
    """A caller may give a scope or a link by its name."""
    if value not in list(names):
        what = names.__name__.lower()
        raise InputError(f"Unknown {what} {value!r}. Choose from: {', '.join(names)}.")
    return names(value)


def _paths(given: Sequence[Path] | Path | str | None) -> tuple[Path, ...]:
    return (Path(given),) if isinstance(given, Path | str) else tuple(map(Path, given or ()))
