"""From rows to entries. A row that is damaged is named, and the others still open."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import msgspec

from crypto_fpga.keying import Keying
from host.history.kinds import KINDS
from host.results.entry import Entry
from host.results.inputs import INPUTS, Inputs
from host.results.names import DesignId
from host.results.rows import FAILURE, CoreRequest, FailureRow
from host.results.store import Json, Record, Store
from host.results.upgrade import upgraded
from protocol.errors import InputError

OnDamage = Callable[[Record, str], object]

# Of a row that goes by its kind's `basis`, until that is found.
_UNKNOWN = DesignId("", "", "", "", "")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Reading a large store makes no garbage, and looking for some would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def stored_entries(store: Store, runs: Iterable[int] | None = None) -> list[Entry[Any]]:
    """All entries and failures; or those runs', and of other runs all that have no `basis`."""
    if runs is None:
        return read_entries(store.records(), store.leave_out)
    names = [FAILURE, *(kind.name for kind in KINDS if not kind.basis)]
    groups = [*map(store.records, names), *(store.records(run=run) for run in runs)]
    found = {record.id: record for group in groups for record in group}
    return read_entries([found[number] for number in sorted(found)], store.leave_out)


def read_entries(records: Sequence[Record], on_damage: OnDamage) -> list[Entry[Any]]:
    kinds = {kind.name: kind for kind in KINDS}
    records = upgraded(records)
    requests = {id(record.request): record.request for record in records}

    @cache
    def read_request(number: int, shape: type) -> tuple[Json, Inputs]:
        """A sweep's rows share one."""
        request = dict(requests[number])
        inputs = msgspec.convert(request.pop(INPUTS, {}), Inputs)
        msgspec.convert(request, shape)
        Keying.split_off(request["core"])
        return request, inputs

    def read(record: Record) -> Entry[Any]:
        _, run, name, request, stored = record
        if name == FAILURE:
            request, inputs = read_request(id(request), CoreRequest)
            failure = msgspec.convert(stored, FailureRow)
            design = DesignId.of(request["core"], failure).keyed(inputs.keying)
            return Entry(request, failure, design, run=run, inputs=inputs)
        if name not in kinds:
            raise ValueError("of a kind that this release does not know")
        kind = kinds[name]
        request, inputs = read_request(id(request), kind.stored_request)
        result = msgspec.convert(stored, kind.result)
        design = _UNKNOWN
        if kind.basis is None:
            design = kind.design(request["core"], result).keyed(inputs.keying)
        return Entry(request, result, design, run=run, stored=stored, inputs=inputs)

    entries = []
    designs: dict[object, DesignId] = {}
    dependent: dict[Any, list[tuple[Record, Entry[Any]]]] = defaultdict(list)
    for record in records:
        try:
            entry = read(record)
        except (ValueError, TypeError, InputError) as error:
            on_damage(record, str(error))
            continue
        entries.append(entry)
        if kind := kinds.get(record.kind):
            hashed = str(entry.stored.get("design_hash")), entry.inputs.keying
            where = kind.basis or kind, entry.request["core"], kind.place(entry), hashed
            if kind.basis:
                dependent[where].append((record, entry))
            else:
                designs[where] = entry.design
    for where, rows in dependent.items():
        basis, design = where[0], designs.get(where, _UNKNOWN)
        for record, entry in rows:
            entry.design = design
            if design is _UNKNOWN:
                on_damage(record, f"whose {basis.name} is lost")
    return [each for each in entries if each.design is not _UNKNOWN]
