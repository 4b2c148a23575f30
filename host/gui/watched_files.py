"""Noticing that the files which a result came from have been edited."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from crypto_fpga.catalog import manifest_and_choice
from crypto_fpga.external.manifest_file import read_manifests
from crypto_fpga.external.used_files import used_files
from crypto_fpga.keying import Keying
from protocol.errors import CheckerError


class WatchedFiles:
    """The sources of any users' cores among `cores`, and other `files`, as they are now."""

    def __init__(self, cores: Iterable[str] = (), files: Iterable[Path] = ()):
        paths = {*files, *(path for core in cores for path in _sources(core))}
        self._stamps = {path: _stamp(path) for path in sorted(paths)}

    def edited(self) -> Path | None:
        return next((path for path, then in self._stamps.items() if _stamp(path) != then), None)


def _sources(core: str) -> set[Path]:
    found: set[Path] = set()
    # A manifest that cannot be read fails the run too, which says why.
    with suppress(CheckerError, OSError):
        path, choice = manifest_and_choice(Keying.split_off(core)[0])
        for manifest in read_manifests(path, choice) if path else ():
            found.update(used_files(manifest))
    return found


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size
    return None
