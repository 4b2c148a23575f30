"""Why Qt cannot start. Its own message blames one library, whichever is missing."""

import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

# The Debian packages that are not named after their library.
_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
}


def why_not_started(complaint: str, platforms: Sequence[str]) -> str:
    """`complaint` is what Qt said, and `platforms` are those it may use, such as `xcb`."""
    missing = _missing(platforms) if sys.platform == "linux" else []
    if not missing:
        return f"Qt cannot start: {complaint}"
    packages = " ".join(dict.fromkeys(map(_debian_package, missing)))
    return (
        f"Qt cannot start without {', '.join(missing)}. "
        f"On Debian or Ubuntu: `apt install {packages}`."
    )


def _missing(platforms: Sequence[str]) -> list[str]:
    spec = find_spec("PySide6")
    assert spec and spec.origin
    qt = Path(spec.origin).parent / "Qt"
    files = [*qt.glob("lib/libQt6Widgets.so*")]
    files += [file for each in platforms for file in qt.glob(f"plugins/platforms/libq{each}*.so")]
    with suppress(OSError, subprocess.TimeoutExpired):
        listing = subprocess.run(["ldd", *files], capture_output=True, text=True, timeout=60)
        return sorted(set(re.findall(r"(\S+) => not found", listing.stdout)))
    return []


def _debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    package = f"{name}-{version}" if name[-1].isdigit() else name + version
    return _PACKAGES.get(library, package)
