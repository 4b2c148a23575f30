"""What a store notes of a user's core when it is measured: its ports' widths and its commit."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from boards.cores import find_core
from boards.tools.run import find_tool, run_tool
from crypto_fpga.external.manifest import Manifest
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
    names = [*manifest.sources, *(name for each in manifest.libraries.values() for name in each)]
    files = [(manifest.folder / name).resolve() for name in names]

    def git(*words: str | Path) -> str:
        quiet = "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"
        command = [find_tool("git", ""), *quiet, *words]
        return run_tool(command, files[0].parent, _GIT_TIMEOUT_S).strip()

    with suppress(CheckerError):
        root = Path(git("rev-parse", "--show-toplevel"))
        own = [each for each in files if each.is_relative_to(root)]
        others = [
            (manifest.folder / name).resolve() for name in (*manifest.include, manifest.path.name)
        ]
        # A folder that merely lies within a repository has no commit.
        if own and git("ls-files", "--", *own):
            tracked = [each for each in others if each.is_relative_to(root)]
            is_edited = git("status", "--porcelain", "--", *own) or git(
                "status", "--porcelain", "--untracked-files=no", "--", *own, *tracked
            )
            return git("rev-parse", "--short=12", "HEAD") + ("-dirty" if is_edited else "")
    return None
