"""The cache's size, and removing the entries that were used least recently."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from protocol.errors import InputError

# Every entry has this file from its start. Its time is that of the entry's last use.
SEAL = "sealed.json"
DEFAULT_LIMIT = "5G"
# Without being asked, nothing goes that a running command might still need.
_IN_USE_S = 6 * 3600
_TRIM_EVERY_S = 600
_UNITS = "KMGT"


class CacheEntry(NamedTuple):
    used: float
    folder: Path
    size: int


def entries(cache: Path) -> list[CacheEntry]:
    """The least recently used first. The folder may hold other files, which are none of ours."""
    found = []
    for seal in cache.glob(f"*/{'[0-9a-f]' * 24}/{SEAL}"):
        # Another run may be removing it.
        with suppress(OSError):
            stats = [path.lstat() for path in seal.parent.rglob("*") if path.is_file()]
            size = sum(stat.st_size // stat.st_nlink for stat in stats)
            found.append(CacheEntry(seal.stat().st_mtime, seal.parent, size))
    return sorted(found)


def limit_bytes() -> int:
    return parse_size(os.environ.get("CHECKER_CACHE_LIMIT") or DEFAULT_LIMIT)


def parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?(?:([KMGT])I?)?B?", text.strip().upper())
    if not match:
        raise InputError(f"The cache's size {text!r} is not like 500M or 5G.")
    return int(float(match[1]) * 1024 ** (_UNITS.index(match[2]) + 1 if match[2] else 0))


def prune(cache: Path, keep_bytes: int, unused_for_s: float = 0) -> list[CacheEntry]:
    """Remove entries until the rest fit, but none that is being built. Gives those removed."""
    from filelock import FileLock, Timeout

    every, removed = entries(cache), []
    excess = sum(entry.size for entry in every) - keep_bytes
    for entry in every:
        if excess <= 0 or entry.used > time.time() - unused_for_s:
            break
        with suppress(Timeout), FileLock(entry.folder.with_suffix(".lock"), timeout=0):
            shutil.rmtree(entry.folder, ignore_errors=True)
            excess -= entry.size
            removed.append(entry)
    return removed


def trim(cache: Path) -> None:
    """Keep to the limit. Adding up a large cache takes a moment, so it is done now and then."""
    stamp = cache / ".trimmed"
    if not stamp.exists() or stamp.stat().st_mtime < time.time() - _TRIM_EVERY_S:
        limit = limit_bytes()
        stamp.touch()
        prune(cache, limit, _IN_USE_S)
