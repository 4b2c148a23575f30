"""What the stored rows of several kinds have in common, with the limits of a sound one."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from host.measurement import Cycles, Setup
from host.results.inputs import is_manifest
from host.results.store import Json
from protocol.link import Link

Count = Annotated[int, Meta(ge=0)]
Size = Annotated[int, Meta(gt=0)]
# A whole number stays whole.
Amount = Count | Annotated[float, Meta(ge=0, lt=1e30)]
Positive = Size | Annotated[float, Meta(gt=0, lt=1e30)]

# The kind of row that holds a `FailureRow`.
FAILURE = "failure"


class CoreRequest(Struct):
    core: str


class CyclesRow(Struct, forbid_unknown_fields=True):
    """`Cycles`, by name."""

    total: Size
    core: Count | None
    input: Count
    output: Count

    @property
    def cycles(self) -> Cycles:
        return Cycles(self.total, self.core, self.input, self.output)


class SetupRow(Struct):
    """Of something that was counted on a board or a bench."""

    core: str
    algorithm: str
    link: Link
    design_hash: str
    board: str
    clock_hz: Size
    source: Literal["board", "simulated"]

    @property
    def setup(self) -> Setup:
        return Setup(**{name: getattr(self, name) for name in SetupRow.__struct_fields__})


class FailureRow(SetupRow):
    """A wrong digest. It withdraws what was stored up to its run for the same design."""

    revision: str | None = None
    scope: str = "link"


def as_json(value: Any, *derived: str) -> Json:
    """A struct or a dataclass as it reads back from the store, and then these properties of it."""
    # Of a dataclass that it has read, msgspec would omit the fields that were absent.
    entry: Json = _listed(
        msgspec.to_builtins(value if isinstance(value, Struct) else asdict(value))
    )
    return entry | {name: getattr(value, name) for name in derived}


def is_path(reference: str) -> bool:
    """Whether a request's `core` is a manifest or another file, and no built-in name."""
    is_relative = reference.startswith(("./", "../"))
    return is_relative or is_manifest(reference) or Path(reference).is_absolute()


def _listed(value: object) -> Any:
    if isinstance(value, dict):
        return {name: _listed(each) for name, each in value.items()}
    return [*map(_listed, value)] if isinstance(value, tuple | list) else value
