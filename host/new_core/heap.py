"""Everything that a user's files and projects name, before it is known what the top needs."""

from dataclasses import dataclass, field
from pathlib import Path

from crypto_fpga.external.sources import VHDL_SUFFIXES, is_vhdl
from protocol.errors import InputError

SOURCE_SUFFIXES = (".v", ".sv", *VHDL_SUFFIXES)
HEADER_SUFFIXES = (".vh", ".svh")


@dataclass
class Heap:
    """All paths are resolved.

    sources : Each with its VHDL library.
    copies  : Files that the sources open by another name, under that name.
    notes   : What the user should know of how they were read.
    """

    top: str = ""
    sources: dict[Path, str] = field(default_factory=dict)
    include: list[Path] = field(default_factory=list)
    defines: dict[str, int | str] = field(default_factory=dict)
    parameters: dict[str, int | bool | str] = field(default_factory=dict)
    copies: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, path: Path, library: str = "work") -> None:
        """Files of other kinds, such as constraints, are passed over."""
        if path.suffix.lower() not in (*SOURCE_SUFFIXES, *HEADER_SUFFIXES):
            return
        if not path.is_file():
            raise InputError(f"The source {path} does not exist.")
        self.sources.setdefault(path.resolve(), library.lower() if is_vhdl(path.name) else "work")

    def define(self, name: str, value: bool | int | str) -> None:
        """False leaves the macro undefined, since `ifdef` would take a 0 for true."""
        self.defines.pop(name, None)
        if value is not False:
            self.defines[name] = 1 if value is True else value

    def search(self, folder: Path) -> None:
        if folder.is_dir() and folder.resolve() not in self.include:
            self.include.append(folder.resolve())
