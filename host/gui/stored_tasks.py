"""The work of the Results tab: reading the store, and turning a run back into its settings."""

import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from host.gui.settings import Values
from host.gui.study_tasks import run_report
from host.gui.worker import Progress, Reporter
from host.history.select import NoResultsError
from host.report import Options, Report, stored_report
from host.report.content import collector_paused
from host.report.literature import literature
from host.results.store import Record, Run, RunInfo, Store
from protocol.errors import InputError


class Runs(NamedTuple):
    runs: list[RunInfo]


class Reopened(NamedTuple):
    """A stored run. `study` names its command, and `options` fill in that command's form."""

    run: RunInfo
    study: str
    cores: list[str]
    options: Values
    report: Report


def browse(reporter: Reporter, results: Path | None, options: Options) -> None:
    reporter.send(Progress(None, "Reading"))
    store = Store(results)
    reporter.send(Runs(store.runs()))
    try:
        report = stored_report(store, options)
    except NoResultsError:
        reporter.send(Report([literature()], []))
        raise
    reporter.send(Report([*report.tables, literature()], report.charts))
    if store.warning:
        raise InputError(store.warning)


@collector_paused()
def reopen(reporter: Reporter, results: Path | None, run: RunInfo) -> None:
    """From the records, since a command's paths hold only in the folder where it ran."""
    reporter.send(Progress(None, "Reading"))
    store = Store(results)
    every = store.records(run=run.id)
    kind = next((kind for kind in _STUDIES if any(each.kind == kind for each in every)), None)
    if kind is None:
        raise InputError(f"Run {run.id} ended before its first result.")
    study, read_options = _STUDIES[kind]
    records = [each for each in every if each.kind == kind]
    clock = _typed_clock(run.command)
    options = {"clock": clock, "output_bits": str(records[0].request.get("output_bits") or "")}
    options["link"] = ",".join(_each(r.request.get("link") or "" for r in records))
    report = run_report(Run(store, run.id), clock or None)
    if not report.tables:
        raise InputError(f"The results of run {run.id} were withdrawn for a wrong digest.")
    cores = _each(each.request["core"] for each in records)
    reporter.send(Reopened(run, study, cores, options | read_options(records), report))


def _latency(records: Sequence[Record]) -> Values:
    return {"bits": _ranges(sorted({each.result["message_bits"] for each in records}))}


def _throughput(records: Sequence[Record]) -> Values:
    mixes = [each.result for each in records]
    sizes = _each(e["workload"].removesuffix(" bytes").lower() for e in mixes if not e.get("file"))
    file = next((each["file"] for each in mixes if each.get("file")), "")
    return {"packets": ",".join(sizes), "mix": file, "hmac": any(each["hmac"] for each in mixes)}


def _workload(records: Sequence[Record]) -> Values:
    return {"calls": records[0].result.get("file") or records[0].result["workload"]}


def _synth(records: Sequence[Record]) -> Values:
    first = records[0]
    named = {name: first.result[name] for name in ("target", "scope")}
    return named | {"map_only": bool(first.request.get("map_only"))}


def _energy(records: Sequence[Record]) -> Values:
    return _latency(records) | _synth(records)


def _leakage(records: Sequence[Record]) -> Values:
    asked = records[0].result["request"]
    if not asked:
        raise InputError("That run tested a file of traces, for which no tab has a form.")
    numbers = {name: str(asked[name] or "") for name in ("traces", "order", "noise")}
    return numbers | {"hmac": asked["hmac"], "nets": asked["nets"], "no_masks": not asked["masks"]}


_STUDIES = {
    "latency": ("latency", _latency),
    "throughput": ("throughput", _throughput),
    "workload": ("workload", _workload),
    "synthesis": ("synth", _synth),
    "energy": ("energy", _energy),
    "leakage": ("leakage", _leakage),
}


def _typed_clock(command: str) -> str:
    """The clock only turns cycles into times, so no record has it."""
    with suppress(ValueError):
        return dict(pairwise(shlex.split(command))).get("--clock", "")
    return ""


def _each(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _ranges(lengths: Sequence[int]) -> str:
    """As `parse_lengths` reads them. Five or more at even distances are a range."""
    items, start = [], 0
    while start < len(lengths):
        end, step = start + 1, 0
        while end < len(lengths) and step in (0, lengths[end] - lengths[end - 1]):
            end, step = end + 1, lengths[end] - lengths[end - 1]
        is_range = end - start >= 5
        items.append(
            f"{lengths[start]}-{lengths[end - 1]}:{step}" if is_range else str(lengths[start])
        )
        start = end if is_range else start + 1
    return ",".join(items)
