"""What to synthesise a core for."""

from dataclasses import dataclass
from pathlib import Path

from boards.synthesis.job import Settings
from boards.synthesis.targets import find_target
from host.scopes import Scope
from protocol.errors import InputError
from protocol.link import Link

MAX_EFFORT = 1000
MAX_LIBERTY_BYTES = 1 << 30


@dataclass(frozen=True)
class Request:
    """A target, a scope and the flow's settings. A request that cannot be met is refused here.

    link     : For the scope `link`.
    effort   : The most runs to spend on a search for better settings.
    map_only : Stop before placement: area, and no Fmax.
    liberty  : A cell library in place of the ASIC target's own.
    """

    target: str = "ecp5"
    scope: Scope = Scope.FIFO
    link: Link = Link.CLASSIC
    settings: Settings = Settings()
    effort: int = 1
    map_only: bool = False
    liberty: Path | None = None

    def __post_init__(self) -> None:
        target = find_target(self.target)
        target.complete(self.settings)
        for field, names in (("scope", Scope), ("link", Link)):
            if (value := getattr(self, field)) not in list(names):
                raise InputError(f"Unknown {field} {value!r}. Choose from: {', '.join(names)}.")
            object.__setattr__(self, field, names(value))
        if self.link is not Link.CLASSIC and self.scope is not Scope.LINK:
            raise InputError(f"The scope {self.scope} has no link. Choose the scope `link`.")
        if not 1 <= self.effort <= MAX_EFFORT:
            raise InputError(f"The effort is a number of runs, from 1 to {MAX_EFFORT}.")
        if self.effort > 1 and (self.map_only or target.method == "mapped"):
            raise InputError("Effort is spent on a higher Fmax, and mapping alone gives none.")
        if self.liberty is not None and target.area_unit != "GE":
            raise InputError(f"{target.name} is an FPGA. A Liberty file is for the target asic180.")

    def read_liberty(self) -> str | None:
        if self.liberty is None:
            return None
        path = Path(self.liberty)
        if not path.is_file() or path.stat().st_size > MAX_LIBERTY_BYTES:
            raise InputError(f"{path} is not a file of at most {MAX_LIBERTY_BYTES >> 30} GiB.")
        # Only comments hold anything but ASCII.
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if "library" not in text or "cell" not in text:
            raise InputError(f"{path} is not a Liberty library in plain text (ASCII or UTF-8).")
        return text
