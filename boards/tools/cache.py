"""Builds kept by content, safe against concurrent runs, killed builds and damaged entries."""

import hashlib
import json
import os
import pickle
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from boards.tools.cache_upkeep import SEAL, trim
from protocol.errors import ToolError

LOCK_TIMEOUT_S = 4 * 3600

Value = TypeVar("Value")


def cache_folder() -> Path:
    return Path(os.environ.get("CHECKER_CACHE") or user_cache_path("sasebo-checker")).absolute()


def cached(kind: str, key: object, build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills, once for each `repr(key)`.

    An entry counts only while its files match the checksums that sealed it, so whatever a killed
    build or a failing disk leaves behind is built again.
    """
    folder = cache_folder() / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    if _is_whole(folder):
        # A cache that is shared may be read-only.
        with suppress(OSError):
            os.utime(folder / SEAL)
        return folder
    from filelock import FileLock, Timeout

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        trim(cache_folder())
        with FileLock(folder.with_suffix(".lock"), timeout=LOCK_TIMEOUT_S):
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                (folder / SEAL).touch()
                build(folder)
                files = [path.name for path in folder.iterdir() if path.is_file()]
                files.remove(SEAL)
                seal = {name: zlib.crc32((folder / name).read_bytes()) for name in files}
                (folder / SEAL).write_text(json.dumps(seal))
    except Timeout:
        raise ToolError(f"Another run has been building {folder} for hours. Stop it.") from None
    except OSError as error:
        raise ToolError(
            f"Cannot build in the cache {cache_folder()}: {error}. "
            "Make room there, or set CHECKER_CACHE to a writable folder."
        ) from error
    return folder


def cached_value(kind: str, key: object, make: Callable[[], Value]) -> Value:
    """What `make` returns, once for each `repr(key)`. A key covers the value's classes too."""

    def build(folder: Path) -> None:
        (folder / "value").write_bytes(zlib.compress(pickle.dumps(make()), 1))

    path = cached(kind, ("value", key), build) / "value"
    value: Value = pickle.loads(zlib.decompress(path.read_bytes()))
    return value


@cache
def source_hash(*packages: str) -> str:
    """A hash of the packages' sources: a key that is known without running Migen."""
    hasher = hashlib.sha256()
    for package in packages:
        spec = find_spec(package)
        assert spec is not None and spec.origin is not None
        for path in sorted(Path(spec.origin).parent.rglob("*")):
            if path.suffix in (".py", ".cpp", ".h", ".tcl"):
                hasher.update(path.name.encode() + path.read_bytes())
    return hasher.hexdigest()


def _is_whole(folder: Path) -> bool:
    try:
        seal = json.loads((folder / SEAL).read_text())
        return bool(seal) and all(
            zlib.crc32((folder / name).read_bytes()) == crc for name, crc in seal.items()
        )
    except (OSError, ValueError, AttributeError):
        return False
