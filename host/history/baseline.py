"""A file of results to keep beside a core's sources, so that a CI run fails when they get worse."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from boards.tools.own_files import write_files
from host.history.kinds import KINDS, kind_of
from host.history.reading import collector_paused, read_entries
from host.history.select import Stored, teams
from host.results.entry import Entry
from host.results.inputs import INPUTS
from host.results.notes import first_few
from host.results.rows import FAILURE, is_path
from host.results.store import Json, Record
from protocol.errors import InputError

FORMAT = {"format": "sasebo-checker baseline", "version": 1}
# Room for 250,000 results.
MAX_FILE_BYTES = 1 << 27


class SavedBaseline(NamedTuple):
    """`left_out` says in sentences what the file does not guard."""

    results: int
    left_out: list[str]


@collector_paused()
def save_baseline(stored: Stored, path: Path, force: bool = False) -> SavedBaseline:
    """Write the results of each core's newest design. Without `force`, only over a baseline."""
    stale = {id(each) for each in stored.entries if not each.name.is_current}
    for team in teams(stored.entries):
        if not stale.isdisjoint(map(id, team)):
            stale.update(map(id, team))
    current = [each for each in stored.entries if id(each) not in stale]
    kept = [each for each in current if kind_of(each).can_be_repeated(each.result)]
    left_out = [
        *stored.left_out,
        *_unguarded("they are of an earlier design", stored.entries, current),
        *_unguarded("they cannot be repeated", current, kept),
    ]
    designs = {each.design for each in kept}
    bare = [name for name, own in stored.named.items() if own.isdisjoint(designs)]
    if bare or not kept:
        whose = f" of {', '.join(bare)}" if bare else ""
        raise InputError(" ".join([f"There is no result{whose} to guard.", *left_out]))

    with suppress(InputError, OSError):
        force = force or bool(_rows(path))
        why = "only the file that this one replaces had them"
        left_out += _unguarded(why, read_baseline(path), stored.entries)
    # One result a line, so that a change reads well in a review.
    lines = dict.fromkeys(map(json.dumps, _portable(kept, path.parent.resolve())))
    body = ",\n".join(lines)
    text = f'{json.dumps(FORMAT)[:-1]}, "results": [\n{body}\n]}}\n'
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"A baseline has at most {MAX_FILE_BYTES >> 20} MiB. Name fewer cores.")
    write_files({path: text.encode()}, [path] if force else [], kind="baseline")
    return SavedBaseline(len(lines), left_out)


def read_baseline(path: Path) -> list[Entry[Any]]:
    def refuse(record: Record, problem: str) -> None:
        raise InputError(f"{path}, result {record.id}: {problem}. Write the baseline again.")

    folder, records = path.parent.resolve(), []
    for number, row in enumerate(_rows(path), 1):
        match row:
            case {"kind": str(kind), "request": dict(asked), "result": dict(result)} if (
                kind != FAILURE
            ):
                request = _moved(kind, asked, lambda each: os.path.normpath(folder / each))
                records.append(Record(number, 0, kind, request, result))
            case _:
                refuse(Record(number, 0, "", {}, {}), "it needs a kind, a request and a result")
    return read_entries(records, refuse)


def _unguarded(why: str, entries: Sequence[Entry[Any]], kept: Sequence[Entry[Any]]) -> list[str]:
    """A sentence for each core that has results among `entries` which are not among `kept`."""

    def identity(entry: Entry[Any]) -> tuple[str, str, str]:
        return entry.request["core"], kind_of(entry).name, kind_of(entry).title(entry)

    if entries == kept:
        return []
    guarded = set(map(identity, kept))
    cores: dict[str, dict[str, None]] = defaultdict(dict)
    for reference, kind, title in map(identity, entries):
        if (reference, kind, title) not in guarded:
            cores[reference][title if kind in title else f"{kind}, {title}"] = None
    return [
        f"Results of {reference} are not guarded, as {why}: {first_few(list(titles))}."
        for reference, titles in cores.items()
    ]


def _portable(entries: Iterable[Entry[Any]], folder: Path) -> Iterator[Json]:
    def relative(path: str) -> str:
        near = Path(os.path.relpath(path, folder)).as_posix()
        return near if is_path(near) else f"./{near}"

    # A sweep's rows share their request.
    requests: dict[int, Json] = {}
    for each in entries:
        kind, shared = kind_of(each), id(each.request)
        if shared not in requests:
            requests[shared] = _moved(kind.name, each.request, relative)
            if each.inputs.is_key_withheld:
                requests[shared][INPUTS] = {"is_key_withheld": True}
        yield {"kind": kind.name, "request": requests[shared], "result": kind.saved(each.stored)}


def _moved(kind: str, request: Json, move: Callable[[str], str]) -> Json:
    """The request, with `move` applied to each of its paths."""
    names = [name for each in KINDS if each.name == kind for name in each.paths]
    if is_path(str(request.get("core"))):
        names.append("core")
    moved = dict(request)
    for name in names:
        match request.get(name):
            case str(path):
                moved[name] = move(path)
            case list(paths):
                moved[name] = [move(str(each)) for each in paths]
    return moved


def _rows(path: Path) -> list[object]:
    if path.stat().st_size > MAX_FILE_BYTES or not path.is_file():
        raise InputError(
            f"{path} is no baseline: one is a file of at most {MAX_FILE_BYTES >> 20} MiB."
        )
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. `checker baseline` writes one.") from None
    match content:
        case {"results": [_, *_] as rows} if FORMAT.items() <= content.items():
            return list(rows)
    raise InputError(f"{path} is not a baseline of this release. `checker baseline` writes one.")
