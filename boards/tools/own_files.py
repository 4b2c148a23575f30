"""Writing files among the user's without losing any.

A file is written beside its place and then renamed, so a full disk or Ctrl-C loses nothing.
The cache keeps a receipt for each path: the kind of file that was written there, and its checksum.
Only a file that still matches its receipt is replaced unasked, and only by one of the same kind.
"""

import hashlib
import os
import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from boards.tools.cache import cache_folder
from protocol.errors import BoardError, InputError, WrongDigestError

_PARTIAL_FOLDER = ".checker-"


def write_files(files: Mapping[Path, bytes], replace: Container[Path] = (), *, kind: str) -> None:
    """Write all of them or none. Only those in `replace` may take the place of a user's file."""
    for path, content in files.items():
        is_same = _checksum(path) == hashlib.sha256(content).hexdigest()
        require_free(path, kind, path in replace or is_same)
    # Each is renamed as the stack unwinds, by which time all have been written: the last one last.
    with ExitStack() as stack:
        for path, content in reversed(list(files.items())):
            partial = stack.enter_context(whole_file(path, kind, replace=True))
            with _naming(path), partial.open("wb") as file:
                file.write(content)


@contextmanager
def whole_file(path: Path, kind: str, replace: bool = False) -> Iterator[Path]:
    """Gives the path to write to. That file becomes `path` if the block ends without an error.

    `kind` says what it holds, such as "waveform". With `replace`, any file may be in its place.
    """
    require_free(path, kind, replace)
    if (path.exists() and not path.is_file()) or path.parent.name.startswith(_PARTIAL_FOLDER):
        # A pipe or a device holds nothing to lose, nor does the path that another of these gave.
        yield path
        return
    # A symbolic link stays one.
    target = Path(os.path.realpath(path))
    with _naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        folder = TemporaryDirectory(dir=target.parent, prefix=_PARTIAL_FOLDER)
    with folder:
        partial = Path(folder.name) / path.name
        yield partial
        if partial.exists():
            # Somebody may have saved a file there during a long run.
            require_free(path, kind, replace)
            with _naming(path):
                _move_into_place(partial, target, kind)


@contextmanager
def whole_waveform(path: Path, replace: bool = False) -> Iterator[Path]:
    """`whole_file` around a simulation. The waveform of a core that fails is the one to keep."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write the waveform {path}: there is no folder {path.parent}.")
    if path.suffix.lower() != ".vcd" and _has_content(path):
        raise InputError(f"The waveform would overwrite {path}. Name a .vcd file.")
    failure = None
    with whole_file(path, "waveform", replace) as partial:
        try:
            yield partial
        except (WrongDigestError, BoardError) as error:
            failure = error
    if failure:
        raise failure


@contextmanager
def set_aside(path: Path, kind: str, replace: bool = False) -> Iterator[None]:
    """Around a run that ends by writing a verdict to `path`. The earlier one must not pass for its
    own, so it is `NAME.earlier` until the block ends without an error."""
    require_free(path, kind, replace)
    target = Path(os.path.realpath(path))
    earlier = target.with_name(f"{target.name}.earlier")
    with _naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
    if _has_content(path):
        require_free(earlier, kind, replace)
        with _naming(path):
            _move_into_place(target, earlier, kind)
    yield
    if _written_kind(earlier) == kind:
        earlier.unlink()


def require_free(path: Path, kind: str, replace: bool = False) -> None:
    """Refuse a place that `whole_file` would refuse. Call it before work that takes long."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Choose another name.")
    if not replace and not is_expendable(path, kind):
        held = _written_kind(path)
        cause = f"is the {held} of another command" if held else "is not as `checker` wrote it"
        raise InputError(
            f"{path} exists, and {cause}. Choose another name, or replace it with --force."
        )
    if path.is_file() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another name.")


def is_expendable(path: Path, kind: str) -> bool:
    """Whether nothing is lost by writing a file of this kind there."""
    return not _has_content(path) or _written_kind(path) == kind


def _move_into_place(partial: Path, target: Path, kind: str) -> None:
    with partial.open("rb+") as file:
        # Some file systems report a full disk only now.
        os.fsync(file.fileno())
    if target.exists():
        shutil.copymode(target, partial)
    checksum = _checksum(partial)
    partial.replace(target)
    # Without a receipt the file is only treated with more care.
    with suppress(OSError):
        _receipt(target).parent.mkdir(parents=True, exist_ok=True)
        _receipt(target).write_text(f"{checksum} {kind}")


def _written_kind(path: Path) -> str | None:
    """`None` unless the file is just as it was written at this path."""
    with suppress(OSError):
        checksum, _, kind = _receipt(path).read_text(errors="replace").partition(" ")
        if checksum == _checksum(path):
            return kind
    return None


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """An error names the user's path, and not the temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _checksum(path: Path) -> str | None:
    if not _has_content(path):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return cache_folder() / "receipts" / name
