"""The folder that a build fills, which may hold the user's files too."""

from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from boards.building.manifest import Manifest
from boards.tools.own_files import is_expendable, write_files
from protocol.errors import InputError


class OutFolder:
    """In the folder of an earlier build, a file that was edited or made by hand is moved to
    `earlier-N`. In any other folder, a file that is in the way stops the build."""

    def __init__(self, path: Path):
        self.path = path
        self.earlier = next(each for n in count(1) if not (each := path / f"earlier-{n}").exists())
        try:
            Manifest.read(path)
            self._holds_a_build = True
        except InputError:
            self._holds_a_build = False

    def clear(self, names: Iterable[str]) -> None:
        """Leave no file of these names, and lose none that `checker` did not write."""
        present = [name for name in names if (self.path / name).exists()]
        theirs = [name for name in present if not is_expendable(self.path / name, "build")]
        if theirs and not self._holds_a_build:
            raise InputError(
                f"{self.path / theirs[0]} is in the way, and `checker` did not write it. "
                "Choose another folder with --out."
            )
        for name in present:
            if name in theirs:
                (self.earlier / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).rename(self.earlier / name)
            else:
                (self.path / name).unlink()

    def fill(self, files: Mapping[str, bytes]) -> None:
        self.clear(files)
        write_files({self.path / name: content for name, content in files.items()}, kind="build")
