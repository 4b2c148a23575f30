"""Reading a user's files, up to a limit on their total size."""

import os
import posixpath
import re
from dataclasses import fields
from pathlib import Path

from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.sources import Project

MAX_SOURCE_BYTES = 64 << 20


class Files:
    """Names start at the manifest, so a copy of its folder gives the same design hash."""

    def __init__(self, project: Project):
        self.project = project
        self._sizes: dict[str, int] = {}
        self._shown: dict[str, str] = {}

    def read(self, name: str) -> bytes:
        path = self.project.folder / name
        try:
            self._sizes[name] = path.stat().st_size
            if sum(self._sizes.values()) > MAX_SOURCE_BYTES:
                limit = MAX_SOURCE_BYTES >> 20
                raise self.project.error(f"With {name}, the sources pass {limit} MiB.")
            data = path.read_bytes()
        except OSError as error:
            raise self.project.error(f"Cannot read {path}: {error.strerror}.") from None
        if b"\0" in data:
            raise self.project.error(f"{name} is not plain text. Save it as UTF-8.")
        return data

    def text(self, name: str) -> str:
        return as_text(self.read(name))

    def line_directive(self, number: int, name: str) -> str:
        """Keeps the user's file and line in every tool's messages."""
        near = (
            os.path.relpath(name, self.project.folder.resolve())
            if Path(name).is_absolute()
            else name
        )
        # Yosys takes no space in the name.
        shown = re.sub(r'[\s"\\]', "_", near)
        self._shown[shown] = name
        return f'`line {number} "{shown}" 0\n'

    def find(self, wanted: str, beside: str) -> str | None:
        """A file that the source `beside`, as a line directive shows it, asks for."""
        own_folder = posixpath.dirname(self._shown.get(beside, beside))
        for folder in (own_folder, "", *self.project.include):
            name = posixpath.join(folder, wanted.replace("\\", "/"))
            if (self.project.folder / name).is_file():
                return name
        return None


def as_text(data: bytes) -> str:
    # Old cores have comments in many encodings, and only comments need more than ASCII.
    return re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", errors="replace"))


def project_of(manifest: Manifest) -> Project:
    return Project(**{each.name: getattr(manifest, each.name) for each in fields(Project)})
