"""The folder that a build fills, which may hold the user's files too."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from boards.building.manifest import BuildManifest
from boards.tools.own_files import is_expendable, write_files
from protocol.errors import InputError


class OutFolder:
    """In the folder of an earlier build, a file that was edited or made by hand is moved to
    `earlier-N`. In any other folder, a file that is in the way stops the build."""

    def __init__(self, path: Path):
        self.path = path
        self.earlier = next(each for n in count(1) if not (each := path / f"earlier-{n}").exists())
        try:
            BuildManifest.read(path)
            self._holds_a_build = True
        except InputError:
            self._holds_a_build = False

    def in_the_way(self, names: Iterable[str]) -> list[str]:
        """The files of these names that `checker` did not write."""
        theirs = [name for name in names if not is_expendable(self.path / name, "build")]
        if theirs and not self._holds_a_build:
            raise InputError(
                f"{self.path / theirs[0]} is in the way, and `checker` did not write it. "
                "Choose another folder with --out."
            )
        return theirs

    def set_aside(self, names: Iterable[str]) -> None:
        """Move those of these files that exist to `earlier-N`."""
        for name in names:
            if (self.path / name).exists():
                (self.earlier / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).rename(self.earlier / name)

    def fill(self, files: Mapping[str, bytes], outdated: Iterable[str] = ()) -> None:
        """Write all `files` and leave no other of the `outdated` names, or else change nothing."""
        unwanted = [name for name in outdated if name not in files]
        with ExitStack() as undo:
            for name in self.in_the_way(dict.fromkeys([*files, *unwanted])):
                self.set_aside([name])
                undo.callback((self.earlier / name).rename, self.path / name)
            write_files({self.path / name: data for name, data in files.items()}, kind="build")
            undo.pop_all()
        for name in unwanted:
            (self.path / name).unlink(missing_ok=True)
