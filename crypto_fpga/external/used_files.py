"""The files that a user's core may depend on, found without running any tool."""

import os
import re
from pathlib import Path

from crypto_fpga.external.manifest import Manifest

# As in `include "round.vh" or $readmemh("rom.hex", rom).
_QUOTED = re.compile(rb'"([^"\0\r\n]{1,200})"')
_MAX_SEARCHED_BYTES = 64 << 20


def used_files(manifest: Manifest) -> list[Path]:
    """The manifest, the files that it names, and any that those name in quotes."""
    libraries = [name for names in manifest.libraries.values() for name in names]
    names = [*manifest.sources, *libraries, manifest.algorithm]
    folders = [manifest.folder, *(manifest.folder / name for name in manifest.include)]
    waiting = [manifest.path, *(manifest.folder / name for name in names)]
    found: set[Path] = set()
    while waiting:
        path = waiting.pop()
        # `Path.is_file` raises for a name that is too long.
        if not os.path.isfile(path) or (path := path.resolve()) in found:  # noqa: PTH113
            continue
        found.add(path)
        with path.open("rb") as file:
            quoted = set(_QUOTED.findall(file.read(_MAX_SEARCHED_BYTES)))
        for name in map(os.fsdecode, quoted):
            waiting += [folder / name.replace("\\", "/") for folder in {path.parent, *folders}]
    return sorted(found)
