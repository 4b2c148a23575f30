"""Rows that earlier releases stored, turned into today's as they are read. No file is changed.

Release 0.1 stored no `revision`, checked no netlist, and kept a synthesis's manifest as typed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from boards.cores import find_core
from host.results.published import TABLE_BITS
from host.results.rows import is_path
from host.results.store import Json, Record
from protocol.errors import InputError
from protocol.link import WIRED_LINKS, Link

# These go by their profile, and there may be a million of them.
_WITHOUT_A_REVISION = ("latency", "throughput")


def upgraded(records: Sequence[Record]) -> list[Record]:
    """A damaged row passes as it is, for its reader to name."""
    _forget_busy_transfers(records)
    for record in records:
        if record.kind in ("throughput", "workload") and record.result.get("link") == Link.PORTS:
            # Release 0.2 added up the messages' own cycles.
            record.result.setdefault("counts_gaps", False)
        if record.kind == "profile":
            with suppress(LookupError, TypeError, ZeroDivisionError):
                _mend_length_words(record.result)
    designs = [r for r in records if r.kind not in _WITHOUT_A_REVISION and _states_a_design(r)]
    if all(each.result.get("revision") for each in designs):
        return list(records)
    disproved = _disproved(designs)
    designs = _with_absolute_paths(designs)
    _add_revisions(designs)
    changed = {each.id: each for each in designs}
    return [changed.get(each.id, each) for each in records if each.id not in disproved]


def located(request: Json, core: str, folders: Iterable[Path]) -> Json:
    """A request whose manifest is still as it was typed, completed from one of these folders."""
    typed = request["core"]
    if is_path(typed) and not Path(typed).is_absolute():
        for folder in folders:
            with suppress(InputError, OSError):
                spec = find_core(str(folder / typed))
                if spec.name == core:
                    return request | {"core": spec.reference}
    return request


def _states_a_design(record: Record) -> bool:
    result = record.result
    texts = [record.request.get("core"), result.get("core"), result.get("design_hash")]
    texts += [result.get("revision") or "", result.get("target", "")]
    hashes = result.get("link_hashes", [])
    return isinstance(hashes, list) and all(isinstance(each, str) for each in [*texts, *hashes])


def _forget_busy_transfers(records: Sequence[Record]) -> None:
    """At a bare core's ports, release 0.2 gave a message's whole time as the core's."""
    at_ports = [
        each
        for each in records
        if each.result.get("link") == Link.PORTS and is_path(str(each.request.get("core")))
    ]
    bare = set()
    # Packets in a row can truly keep a core busy throughout, so they go by their profile.
    for _, run, kind, _, result in sorted(at_ports, key=lambda each: each.kind == "throughput"):
        with suppress(LookupError, TypeError):
            if kind == "throughput":
                if (run, result["design_hash"]) in bare:
                    result["core_cycles"] = None
                continue
            counts = result["table_cycles" if kind == "profile" else "cycles"]
            if counts["core"] == counts["total"]:
                counts["core"] = None
                if kind == "profile":
                    bare.add((run, result["design_hash"]))
                    unknown = {"i_core", "i_final", "i_squeeze"}.intersection(result["terms"])
                    result["terms"] |= dict.fromkeys(unknown)


def _mend_length_words(result: Json) -> None:
    """A negative count charged a core that pads for a block which it was never sent."""
    terms = result["terms"]
    if terms["i_length"] < 0:
        sent = terms["i_in"] * TABLE_BITS / result["block_bits"]
        header = round(result["table_cycles"]["input"] - sent, 4)
        terms["i_length"] = header if header >= 0 else None


def _disproved(records: Sequence[Record]) -> set[int]:
    """The unchecked figures of a netlist or a clock that a check has since refused."""
    refused = {
        (r.result["design_hash"], r.result.get("target"))
        for r in records
        if r.kind == "synthesis"
        and r.result.get("revision")
        and r.result.get("status") in ("failed", "not timed")
    }
    return {
        r.id
        for r in records
        if not r.result.get("revision")
        and (r.result["design_hash"], r.result.get("target")) in refused
    }


def _with_absolute_paths(records: Sequence[Record]) -> list[Record]:
    """A study of the same core has its manifest in full."""
    hashes: dict[tuple[str, str], set[str]] = defaultdict(set)
    for each in records:
        hashes[each.result["core"], each.request["core"]].add(each.result["design_hash"])

    def completed(record: Record) -> Record:
        typed, result = record.request["core"], record.result
        if not is_path(typed) or Path(typed).is_absolute():
            return record
        end = tuple(part for part in PurePath(typed).parts if part != "..")
        fitting = {
            path: seen
            for (core, path), seen in hashes.items()
            if core == result["core"]
            and Path(path).is_absolute()
            and PurePath(path).parts[-len(end) :] == end
        }
        paths = [path for path, seen in fitting.items() if seen & _hashes(result)] or list(fitting)
        if len(paths) != 1:
            return record
        return record._replace(request=record.request | {"core": paths[0]})

    return [*map(completed, records)]


@dataclass
class _Revision:
    """One state of a core's sources. Unless `is_stated`, it is pieced together from hashes."""

    id: str
    is_stated: bool = False
    hashes: set[str] = field(default_factory=set)
    views: set[str] = field(default_factory=set)

    def includes(self, result: Json) -> bool:
        if result.get("revision") and self.is_stated:
            return bool(result["revision"] == self.id)
        return not self.hashes.isdisjoint(_hashes(result))


def _add_revisions(records: Sequence[Record]) -> None:
    cores: dict[tuple[str, str], list[_Revision]] = defaultdict(list)
    placed = []
    for record in records:
        result = record.result
        revisions = cores[result["core"], record.request["core"]]
        scope = result.get("scope", "link")
        views = {str(result.get("link") if scope == "link" else scope)}
        if result.get("link_hashes"):
            views.update(WIRED_LINKS)
        found = next((each for each in revisions[::-1] if each.includes(result)), None)
        if found is None and revisions and not result.get("revision"):
            # Where nothing shows an edit, there is taken to have been none.
            last = revisions[-1]
            found = last if not last.is_stated and last.views.isdisjoint(views) else None
        found = found or _Revision(result["design_hash"])
        revisions[:] = [*(each for each in revisions if each is not found), found]
        if result.get("revision"):
            found.id, found.is_stated = result["revision"], True
        found.hashes |= _hashes(result)
        found.views |= views
        placed.append((result, found))
    for result, revision in placed:
        result["revision"] = revision.id


def _hashes(result: Json) -> set[str]:
    """`link_hashes` are the design's on all links, which release 0.1 stored with an Fmax."""
    own = result["design_hash"]
    return {own, result.get("revision") or own, *result.get("link_hashes", ())}
