"""What the store notes of a core beside its name: enough to tell an edit, and no secret key."""

import hashlib
import re
import time
from pathlib import Path
from typing import Self

from msgspec import Struct

from crypto_fpga.keying import Keying
from protocol.errors import InputError

# The field of a stored request that holds `Inputs`.
INPUTS = "inputs"
# Matches no checksum, so the design itself has to be compared.
UNSURE = "unsure"

_KEY_IN_A_COMMAND = re.compile(r"(--key[ =])(?:'[^']*'|\S+)|([@,]key=)[\w:]*(?: +[\da-fA-F]+\b)*")


class Inputs(Struct, frozen=True, omit_defaults=True):
    """All are empty for a built-in core without a key.

    files           : A checksum of a user's manifest and sources.
    keying          : A short one of the key and the string in that manifest.
    is_key_withheld : The core's name had a key, and is stored with zeros in its place.
    """

    files: str = ""
    keying: str = ""
    is_key_withheld: bool = False

    @classmethod
    def of(cls, reference: str, since: float = float("inf")) -> Self:
        """As they are now. A file saved after the time `since` may not be the one that ran."""
        from crypto_fpga.catalog import manifest_and_choice
        from crypto_fpga.external.manifest_file import read_manifest
        from crypto_fpga.external.used_files import used_files

        is_withheld = without_key(reference) != reference
        name = Keying.split_off(reference)[0]
        try:
            path, choice = manifest_and_choice(name)
            if not (path and Path(name).is_absolute() and path.is_file()):
                return cls(is_key_withheld=is_withheld)
            manifest = read_manifest(path, choice)
            paths = used_files(manifest)
            files = _checksum("".join(map(_file_checksum, paths)))
            if any(since < each.stat().st_mtime <= time.time() for each in paths):
                files = UNSURE
        except (InputError, OSError):
            return cls(UNSURE, is_key_withheld=is_withheld)
        keying = manifest.keying.suffix()
        return cls(files, keying and _checksum(keying)[:8], is_withheld)


def is_manifest(reference: str) -> bool:
    return ".toml" in reference.lower()


def without_key(reference: str) -> str:
    """With zeros for any key. They take as many cycles."""
    key = Keying.split_off(reference)[1].key
    return reference.replace(f"key={key.hex()}", f"key={'00' * len(key)}") if key else reference


def command_without_key(command: str) -> str:
    return _KEY_IN_A_COMMAND.sub(r"\1\2KEY", command)


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
