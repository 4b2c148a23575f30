"""Which of its stored designs a user's core is now, though it has not been measured again."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from boards.cores import find_core
from boards.design_hash import revision
from host.results.entry import Entry
from host.results.inputs import UNSURE, Inputs, is_manifest
from host.results.names import keyed_revision
from host.results.notes import listing
from protocol.errors import CheckerError


def present_revisions(entries: Iterable[Entry[Any]]) -> dict[str, str]:
    """By reference, for the cores whose manifests are still where they were measured."""
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    for each in entries:
        if each.inputs.files:
            stored[each.design.reference][each.inputs.files] = each.design.revision
    present = {}
    for reference, revisions in stored.items():
        now = Inputs.of(reference)
        if now.files != UNSURE and now.files in revisions:
            present[reference] = revisions[now.files]
        elif now.files:
            present[reference] = keyed_revision(_revision(reference), now.keying)
    return present


def unchecked_note(entries: Iterable[Entry[Any]], present: Collection[str]) -> str:
    """Names the users' cores that may have been edited, for all that the store can tell."""
    labels = {
        each.name.label
        for each in entries
        if each.name.is_current
        and is_manifest(each.design.reference)
        and each.design.reference not in present
    }
    lead = "Not checked for later edits, as their files have moved or were not noted"
    return listing(lead, sorted(labels)).strip()


def _revision(reference: str) -> str:
    """Files can change and leave the design alone, as by a comment in the manifest."""
    try:
        return revision(find_core(reference))
    except (CheckerError, OSError):
        return UNSURE
