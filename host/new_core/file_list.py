"""The `.f` lists that simulators take: files, `+incdir+`, `+define+` and their like."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from host.new_core.heap import HEADER_SUFFIXES, SOURCE_SUFFIXES, Heap
from protocol.errors import InputError

LIST_SUFFIXES = (".f", ".vf", ".vc", ".flist")
MAX_LIST_BYTES = 4 << 20

_COMMENT = re.compile(
    r'("[^"\n]*")|(?<!\S)/\*.*?\*/|(?<!\S)(?://|#)[^\n]*|\\(?=[ \t]*$)', re.S | re.M
)
_WORD = re.compile(r'(?:"[^"]*"|[^\s"])+')
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$\((\w+)\)|\$(\w+)")
# Options that take the next word. Those that map to nothing say nothing about the design.
_WITH_VALUE = {
    **dict.fromkeys(("-f", "-F", "-file"), "list"),
    **dict.fromkeys(("-y", "-I", "-incdir", "--include"), "folder"),
    **dict.fromkeys(("-D", "-define", "--define"), "define"),
    **dict.fromkeys(("--top-module", "--top", "-top", "-s"), "top"),
    "-v": "file",
    "-G": "parameter",
    **dict.fromkeys(("-o", "-l", "-timescale", "--timescale", "--Mdir", "-work"), ""),
}


def read_file_list(path: Path, heap: Heap, within: tuple[Path, ...] = ()) -> None:
    """`within` are the lists that led to this one."""
    if path.resolve() in within:
        raise InputError(f"The list {path} includes itself.")
    for line, kind, word in _entries(path):
        place = f"{path}:{line}"
        if kind == "top":
            heap.top = word
        elif kind in ("define", "parameter"):
            _set(heap, kind, word)
        elif (found := _find(word.replace('"', ""), [path, *within])) is None:
            if kind == "folder":
                continue
            if unset := _unset(word):
                note = f"${unset[0]} is not set, so some files of {path} were left out."
                if note not in heap.notes:
                    heap.notes.append(note)
            else:
                raise InputError(
                    f"{place}: {word} does not exist, neither beside the list nor here."
                )
        elif kind == "list":
            read_file_list(found, heap, (path.resolve(), *within))
        elif kind == "folder":
            heap.search(found)
        else:
            heap.add(found)


def _set(heap: Heap, kind: str, word: str) -> None:
    """A define or a parameter, `NAME` or `NAME=VALUE`. Quotes are written as for a shell."""
    is_quoted = word[0] == word[-1] and word[0] in "\"'"
    unquoted = word[1:-1] if is_quoted else word
    name, has_value, text = unquoted.replace('\\"', '"').partition("=")
    if kind == "parameter":
        text = text.strip('"')
    value = int(text) if text.isdecimal() else text
    table = heap.defines if kind == "define" else heap.parameters
    table[name] = value if has_value else 1


def _entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each line's number, with the kind and the text of each thing on it that matters."""
    if not path.is_file() or path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{path} is no list of at most {MAX_LIST_BYTES >> 20} MiB.")
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as UTF-8.")
    text = _COMMENT.sub(lambda it: it[1] or "\n" * it[0].count("\n") or " ", text)
    awaited = None
    for number, line in enumerate(text.split("\n"), 1):
        # A path with spaces is often left unquoted, on a line of its own.
        is_one_path = os.path.isfile(path.parent / line.strip())  # noqa: PTH113
        for word in [line.strip()] if is_one_path else _WORD.findall(line):
            plus = re.fullmatch(r"\+(incdir|define)\+(.*)", word, re.IGNORECASE)
            if awaited is not None:
                if awaited:
                    yield number, awaited, word
                awaited = None
            elif word in _WITH_VALUE:
                awaited = _WITH_VALUE[word]
            elif plus:
                kind = "folder" if plus[1].lower() == "incdir" else "define"
                yield from ((number, kind, each) for each in plus[2].split("+") if each)
            elif word[:2] in ("-I", "-D", "-G"):
                yield number, _WITH_VALUE[word[:2]], word[2:]
            elif word[0] not in "+-":
                name = word.strip('"').lower()
                if name.endswith((*SOURCE_SUFFIXES, *HEADER_SUFFIXES)):
                    yield number, "file", word


def _unset(word: str) -> list[str]:
    names = ("".join(groups) for groups in _VARIABLE.findall(word))
    return [name for name in names if name not in os.environ]


def _find(word: str, lists: list[Path]) -> Path | None:
    """Paths start where the simulator is run: by habit beside a list, here, or further up.

    A variable that is not set, at the start of a path, is taken for one of those folders.
    """
    name = _VARIABLE.sub(lambda it: os.environ.get(it[it.lastindex or 0], it[0]), word)
    name = name.replace("\\", "/")
    if leading := _VARIABLE.match(name):
        name = f"./{name[leading.end() :]}"
    starts = [*(each.parent for each in lists), Path(), *lists[0].resolve().parents]
    paths = (start / os.path.expanduser(name) for start in starts)  # noqa: PTH111
    return next((path for path in paths if os.path.exists(path)), None)  # noqa: PTH110
