"""Noticing that the files which a result came from have been edited."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from crypto_fpga.catalog import manifest_and_choice
from crypto_fpga.external.manifest_file import read_manifests
from crypto_fpga.keying import Keying
from protocol.errors import CheckerError

# What a source may include or read. Waveforms and reports often stand in the same folders.
_SUFFIXES = {".v", ".sv", ".vh", ".svh", ".vhd", ".vhdl", ".h", ".inc", ".hex", ".mem", ".dat"}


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
            libraries = (name for names in manifest.libraries.values() for name in names)
            names = [*manifest.sources, *libraries, manifest.algorithm]
            found |= {manifest.path, *(manifest.folder / name for name in names)}
            included = {manifest.folder / name for name in manifest.include}
            for folder in {each.parent for each in found} | included:
                found |= {each for each in folder.iterdir() if each.suffix.lower() in _SUFFIXES}
    return found


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size
    return None
