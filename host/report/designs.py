"""The table of every core that a report has results of, with its designs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from boards.cores import find_core
from host.history.kinds import kind_of
from host.measurement import Scope
from host.results.entry import Entry
from host.results.names import DesignId
from host.results.rows import is_path
from host.results.sources import SourceNote
from host.results.store import Json
from host.results.table import Column, Table, text
from protocol.errors import CheckerError
from protocol.link import WIRED_LINKS, WORD_BITS


def designs(entries: Sequence[Entry[Any]], notes: Mapping[tuple[int, str], Json]) -> Table:
    """`notes` has what each run noted of a user's core."""
    runs: dict[DesignId, set[int]] = defaultdict(set)
    for each in entries:
        runs[each.design].add(each.run)
    measured_now = {each.design.reference for each in entries if each.name.is_current}
    rows: dict[tuple[str, str, str], Json] = {}
    for each in sorted((e for e in entries if not kind_of(e).basis), key=lambda e: e.run):
        design, setup = each.design, kind_of(each).setup(each.result)
        # Results of a captured trace file name no design.
        if not design.design_hash:
            continue
        # An earlier design's name has its hash, so a row adds only where its cycles were counted.
        if not (each.name.is_current or setup) and design.reference in measured_now:
            continue
        place = each.name.label, design.view, design.design_hash
        is_wired = design.view in WIRED_LINKS
        if place not in rows:
            rows[place] = {
                "core": each.name.label,
                "link": design.view if is_wired else "ports",
                "scope": "link" if is_wired else design.view,
                "design_hash": design.design_hash,
                "numbers": set(),
                "places": {},
            } | ({} if is_path(design.reference) else _built_in_widths(design))
        row = rows[place]
        row["numbers"] |= runs[design]
        if setup:
            row["places"][setup.board, setup.source] = None
        with suppress(KeyError, msgspec.ValidationError):
            note = msgspec.convert(notes[each.run, design.reference], SourceNote)
            row |= msgspec.structs.asdict(note)
    listed = [
        row | {"board": board, "source": source, "runs": " ".join(map(str, sorted(row["numbers"])))}
        for _, row in sorted(rows.items())
        for board, source in row["places"] or [(None, None)]
    ]
    columns = [
        text("core"),
        text("link"),
        text("scope"),
        Column("input_bits", "Input port, bits"),
        Column("output_bits", "Output port, bits"),
        text("commit", "Git commit"),
        text("board"),
        text("source"),
        text("design_hash"),
        text("runs"),
    ]
    note_text = "The ports are those for the message and the digest; a user's core has its own."
    return Table("designs", "The measured designs", columns, listed, note_text)


def _built_in_widths(design: DesignId) -> dict[str, int]:
    """Unknown for a design that today's sources no longer give."""
    if design.view in WIRED_LINKS:
        return {"input_bits": WORD_BITS, "output_bits": WORD_BITS}
    from boards.benches.shapes import shape_of
    from host.synthesis.scopes import scope_design

    with suppress(CheckerError, ValueError):
        spec = find_core(design.reference)
        built = scope_design(spec, Scope(design.view))
        if built.content_hash.startswith(design.design_hash):
            shape = shape_of(built, spec)
            taken, given = (shape.widths[shape.port(e.data)] for e in (shape.source, shape.sink))
            return {"input_bits": taken, "output_bits": given}
    return {}
