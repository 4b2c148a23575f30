"""`build.json`: what a build folder holds, for people and for `checker load`."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec

from protocol.errors import InputError

MANIFEST = "build.json"


class FpgaRole(StrEnum):
    """What an FPGA holds. It is also the name of its folder in a build."""

    CONTROL = "control"
    CRYPTO = "crypto"
    BOTH = "both"

    @property
    def top(self) -> str:
        return f"{self}_top"


BITSTREAMS = [f"{role}/{role.top}{suffix}" for role in FpgaRole for suffix in (".bit", ".fs")]


@dataclass(frozen=True)
class Part:
    """One FPGA of a build.

    to_do    : What the user must still do to get the bitstream, or `None` if it was built.
    loader   : As in `Fpga`.
    paths    : Each kind of path that was timed, as its delay and its limit in ns.
    is_timed : Whether the tools can be believed that the design meets its clock.
    """

    role: FpgaRole
    device: str
    loader: str | None
    to_do: str | None = None
    luts: int | None = None
    paths: dict[str, tuple[float, float]] | None = None
    suffix: str = ".bit"
    is_timed: bool = True

    @property
    def bitstream(self) -> str:
        return f"{self.role}/{self.role.top}{self.suffix}"


@dataclass(frozen=True)
class BuildManifest:
    """`clock_hz` is the core's clock; `usb_channel` is where the control FPGA answers.

    baud : The rate of its UART, if it has one.
    seed : The placer's.
    """

    board: str
    core: str
    link: str
    design_hash: str
    clock_hz: int
    usb_channel: int
    parts: list[Part]
    baud: int | None = None
    seed: int = 1

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    @staticmethod
    def read(folder: Path) -> "BuildManifest":
        path = folder / MANIFEST
        try:
            return msgspec.json.decode(path.read_text("utf-8-sig"), type=BuildManifest)
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"{folder} is not a finished build: it has no {MANIFEST}. Run `checker build`."
            ) from None
        except (UnicodeError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is damaged ({error}). Run `checker build` again.") from None
