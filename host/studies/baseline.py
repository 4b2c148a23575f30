"""A file of results to keep beside a core's sources, so that a CI run fails when they get worse."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from boards.tools.own_files import write_files
from host.results.store import Json, Kind, Record
from host.studies.rerun import AREA_FIELDS, Difference
from host.studies.results import Results
from host.studies.rows import flaw, is_path
from protocol.errors import InputError

FORMAT = {"format": "sasebo-checker baseline", "version": 1}
MAX_FILE_BYTES = 1 << 30

# The terms of equation 7 are not among them: one may rise as another falls.
_CYCLE_FIELDS = (
    *("cycles.total", "cycles.core", "table_cycles.total", "table_cycles.core"),
    *("total_cycles", "core_cycles", "latency_cycles"),
    *("cycles_per_block", "single_cycles_per_block", "cycles_per_output_block"),
)
# They are of one machine, or would bury the figures in a review.
_DROPPED = ("file", "folder", "picture", "critical_path", "cells", "runs", "board_check")


def save_baseline(results: Results, path: Path, force: bool = False) -> int:
    """Write the results of each core's newest design, and return how many there are.

    Only another baseline is replaced without `force`.
    """
    folder = path.parent.resolve()
    entries = [
        {
            "kind": kind,
            "request": _moved(request, lambda each: Path(os.path.relpath(each, folder)).as_posix()),
            "result": {name: value for name, value in result.items() if name not in _DROPPED},
        }
        for kind, request, result in _current(results)
    ]
    if not entries:
        raise InputError("These results are all of earlier designs. Measure the cores again.")
    with suppress(InputError, OSError):
        force = force or bool(_entries(path))
    # One result a line, so that a change reads well in a review.
    lines = ",\n".join(json.dumps(entry) for entry in entries)
    text = f'{json.dumps(FORMAT)[:-1]}, "results": [\n{lines}\n]}}\n'
    write_files({path: text.encode()}, [path] * force, kind="baseline")
    return len(entries)


def read_baseline(path: Path) -> list[Record]:
    """Its results, as records of the run 0."""
    folder, records = path.parent.resolve(), []
    for number, entry in enumerate(_entries(path), 1):
        match entry:
            case {"kind": str(kind), "request": dict(request), "result": dict(result)}:
                record = Record(number, 0, kind, request, result)
                problem = flaw(record)
            case _:
                problem = "it needs a kind, a request and a result"
        if problem:
            raise InputError(f"{path}, result {number}: {problem}. Write the baseline again.")
        request = _moved(record.request, lambda each: os.path.normpath(folder / each))
        records.append(record._replace(request=request))
    return records


def is_worse(difference: Difference, area_tolerance_percent: float = 0) -> bool:
    """More cycles, area or energy, or a figure that is lost. Not an Fmax: any edit moves it."""
    name, stored, now = difference.field, difference.stored, difference.now
    if name == "status":
        return bool(stored == "ok")
    mapped = (*AREA_FIELDS, "energy_nj")
    if stored is None or name not in (*_CYCLE_FIELDS, *mapped):
        return False
    allowed = stored * (1 + area_tolerance_percent / 100) if name in mapped else stored
    return now is None or bool(now > allowed)


def _current(results: Results) -> Iterator[tuple[Kind, Json, Json]]:
    for findings in results.findings:
        for kind, found in findings.results().items() if findings.name.is_current else ():
            yield from ((kind, findings.request, each) for each in found)
    for team, cost in enumerate(results.costs):
        if all(share.name.is_current for share in cost.shares):
            yield from ((Kind.WORKLOAD, *each) for each in cost.results(team))
    for built in results.built:
        if built.name.is_current:
            yield Kind.SYNTHESIS, built.request, built.result.to_json()
    for spent in results.spent:
        if spent.name.is_current:
            yield Kind.ENERGY, spent.request, spent.result.to_json()


def _moved(request: Json, move: Callable[[str], str]) -> Json:
    """The request, with `move` applied to each of its paths."""
    moved: Json = {"core": move(request["core"])} if is_path(request["core"]) else {}
    if isinstance(request.get("liberty"), str):
        moved["liberty"] = move(request["liberty"])
    if isinstance(request.get("lef"), list):
        moved["lef"] = [move(str(each)) for each in request["lef"]]
    return request | moved


def _entries(path: Path) -> list[object]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than a baseline's {MAX_FILE_BYTES >> 30} GiB.")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. `checker baseline` writes one.") from None
    match content:
        case {"results": [_, *_] as entries} if FORMAT.items() <= content.items():
            return list(entries)
    raise InputError(f"{path} is not a baseline of this release. `checker baseline` writes one.")
