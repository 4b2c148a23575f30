"""Reading known-answer files. One that is malformed is refused before any of it runs."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from host.verify.formats.acvp import AcvpFile, read_acvp
from host.verify.formats.blake2 import read_blake2
from host.verify.formats.text import read_text_vectors
from host.verify.formats.wycheproof import is_wycheproof, read_wycheproof
from host.verify.vectors import Malformed, VectorFile
from protocol.errors import InputError

MAX_FILE_BYTES = 256 << 20

# What ACVP calls the two halves of a vector set.
_PROMPT, _RESULTS = "prompt.json", "expectedResults.json"

# JSON may stand below a few lines of title, comment or code fence.
_JSON_OPENING = re.compile(r"(?:[^\n=]{0,200}\n){0,20}?[ \t]{0,80}(?=\{|\[\s{0,200}[{\]])")


def read_vector_file(path: Path) -> VectorFile:
    [file] = read_vector_files([path])
    return file


def read_vector_files(paths: Sequence[Path]) -> list[VectorFile]:
    """An ACVP prompt and its results make one file. Unless both are named, they stand together."""
    files: list[VectorFile] = []
    halves: list[tuple[Path, AcvpFile]] = []
    for path in paths:
        read = _read(path)
        if isinstance(read, VectorFile):
            files.append(read)
        else:
            halves.append((path, read))
    while halves:
        path, half = halves.pop(0)
        partners = [each for each in halves if half.completes(each[1])]
        # Sample sets all have the number 0, so one from the same folder comes first.
        partner = min(partners, key=lambda each: each[0].parent != path.parent, default=None)
        if partner:
            halves.remove(partner)
        pair = [(path, half), partner or _beside(path, half)]
        (path, prompt), (_, results) = pair if half.asks else reversed(pair)
        files.append(VectorFile(path))
        with _naming(path):
            read_acvp(prompt, results, files[-1])
    return files


def _read(path: Path) -> VectorFile | AcvpFile:
    """A whole file, or one half of an ACVP vector set."""
    text, file = _text(path), VectorFile(path)
    with _naming(path):
        opening = _JSON_OPENING.match(text)
        if not opening:
            read_text_vectors(text, file)
            return file
        document = _json(text, opening.end())
        if is_wycheproof(document):
            read_wycheproof(document, file)
        elif found := AcvpFile.found_in(document):
            if found.is_half:
                return found
            read_acvp(found, found, file)
        elif isinstance(document, list):
            read_blake2(document, file)
        else:
            raise Malformed(
                "at the top", "expected the `testGroups` of ACVP or Wycheproof, or BLAKE2's list"
            )
    return file


def _json(text: str, start: int) -> Any:
    try:
        document, end = json.JSONDecoder().raw_decode(text, start)
        if text[end:].strip(" \t\n`\x1a"):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        raise Malformed(f"line {error.lineno}", f"this is not JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise Malformed("at the top", "a number is too long, or the nesting too deep") from None
    return document


def _beside(path: Path, half: AcvpFile) -> tuple[Path, AcvpFile]:
    other = path.with_name(_RESULTS if half.asks else _PROMPT)
    found = _read(other) if other.is_file() else None
    if not isinstance(found, AcvpFile) or not half.completes(found):
        lacking = "expected results" if half.asks else "messages"
        raise InputError(
            f"{path} is one half of an ACVP vector set, and has no {lacking}. "
            f"Name its {other.name} too."
        )
    return other, found


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            fits = path.stat().st_size <= MAX_FILE_BYTES
            text = stream.read(MAX_FILE_BYTES + 1) if fits else None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if text is None or len(text) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB. Split it.")
    if "\0" in text and (outside_comments := re.search(r"(?m)^(?!#).*\0", text)):
        line = text.count("\n", 0, outside_comments.start()) + 1
        raise InputError(
            f"{path} has a NUL byte in line {line}, so it is damaged, packed or UTF-16. "
            "Save it as plain text in UTF-8."
        )
    return text


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise InputError(f"{path}, {error.place}: {error.problem}.") from None
