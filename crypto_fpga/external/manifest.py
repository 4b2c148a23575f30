"""What a `core.toml` says about one core. `manifest_file.py` reads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crypto_fpga.external.masking import Masking
from crypto_fpga.external.sources import is_vhdl
from crypto_fpga.external.steps import Program
from crypto_fpga.keying import Keying
from protocol.errors import InputError
from protocol.link import Link

FILE_NAME = "core.toml"


@dataclass(frozen=True)
class Manifest:
    """One core of a manifest, with the keys of docs/manifest.md. Paths start at `folder`.

    choice  : What tells this core from the manifest's others, like `shake128,W=64`. Else empty.
    modes   : The value of the mode input for this core's algorithm, and then for the others.
    options : The keys that only its interface has.
    is_bare : The core has ports for whole messages, so that it is measured as it is.
    has_own_link : As in `Interface`.

    A key that is `None` takes a default that depends on the core's ports or its algorithm.
    """

    path: Path
    choice: str
    algorithm: str
    interface: str
    top: str
    sources: list[str]
    libraries: dict[str, list[str]]
    name: str
    include: list[str]
    link: Link
    options: dict[str, Any]
    is_bare: bool
    has_own_link: bool
    pads: bool
    full_last: bool | None
    whole_bytes: bool
    reset_between: bool | None
    stalls: bool
    starts_from_zero: bool
    burst_bytes: int | None
    max_message_bytes: int | None
    max_output_bytes: int | None
    byte_order: str
    digest_byte_order: str
    word_bits: int | None
    ports: dict[str, str | int | list[str]]
    constants: dict[str, int]
    parameters: dict[str, int | bool | str]
    defines: dict[str, int | str]
    modes: tuple[int, ...]
    program: Program
    masking: Masking
    keying: Keying

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def is_vhdl(self) -> bool:
        return bool(self.libraries) or any(map(is_vhdl, self.sources))

    @property
    def mode(self) -> int:
        return self.modes[0] if self.modes else 0

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}: {problem}")
