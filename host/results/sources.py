"""What a store notes of a user's core when it is measured: its ports' widths and its commit."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from boards.cores import find_core
from boards.tools.run import find_tool, run_tool
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.used_files import used_files
from protocol.errors import CheckerError

_GIT_TIMEOUT_S = 20


class SourceNote(Struct, frozen=True):
    """`commit` is that of the repository with its sources. It ends in `-dirty` if they differ."""

    input_bits: int | None = None
    output_bits: int | None = None
    commit: str | None = None


def source_note(reference: str) -> SourceNote:
    """A result is kept even if its core can no longer be read."""
    with suppress(CheckerError, OSError):
        if user := find_core(reference).user:
            roles = user.channels.message, user.channels.digest
            taken, given = (user.width(role) if user.has(role) else None for role in roles)
            return SourceNote(taken, given, _commit(user.manifest))
    return SourceNote()


def _commit(manifest: Manifest) -> str | None:
    folder = (manifest.folder / manifest.sources[0]).resolve().parent

    def git(*words: str | Path) -> str:
        quiet = "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"
        return run_tool([find_tool("git", ""), *quiet, *words], folder, _GIT_TIMEOUT_S).strip()

    with suppress(CheckerError):
        root = Path(git("rev-parse", "--show-toplevel"))
        files = [each for each in used_files(manifest) if each.is_relative_to(root)]
        sources = [each for each in files if each != manifest.path.resolve()]
        # Sources that merely lie within a repository have no commit.
        if sources and git("ls-files", "--", *sources):
            changes = git("status", "--porcelain", "--", *sources)
            # A manifest that was written for somebody else's sources is not of their commit.
            changes += git("status", "--porcelain", "--untracked-files=no", "--", *files)
            return git("rev-parse", "--short=12", "HEAD") + ("-dirty" if changes else "")
    return None
