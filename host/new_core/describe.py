"""Writing the manifest of a user's core: a draft at once, and then each better one."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from boards.tools.budget import Budget, OverBudgetError
from boards.tools.own_files import whole_file
from host.new_core.drafting import Draft, drafts
from host.new_core.heap import Heap
from host.new_core.narrowing import narrowed
from host.new_core.project_files import read_inputs
from host.new_core.wishes import SECONDS, Wishes
from host.results.context import OnProgress, silent
from protocol.errors import InputError


def describe(
    sources: Sequence[Path],
    manifest: Path,
    wishes: Wishes,
    on_progress: OnProgress = silent,
    on_draft: Callable[[Draft], object] = lambda _: None,
) -> Draft:
    """Returns the last draft. Whenever this stops, `manifest` holds the best one so far.

    The seconds of the `wishes` count from here. Even with fewer, the first draft gets `SECONDS`.
    """
    reading_s = max(wishes.seconds, SECONDS)
    try:
        for draft in _saved_drafts(sources, manifest, wishes, Budget(reading_s), on_progress):
            on_draft(draft)
    except OverBudgetError:
        raise InputError(
            f"The sources are not read after {reading_s:g} processor seconds. Name fewer files or "
            "the --top, or give more --seconds."
        ) from None
    return draft


def _saved_drafts(
    sources: Sequence[Path],
    manifest: Path,
    wishes: Wishes,
    for_reading: Budget,
    on_progress: OnProgress,
) -> Iterator[Draft]:
    budget = Budget(wishes.seconds)
    refuse_if_there(manifest)
    heap = read_inputs(sources, wishes.top)
    tops = narrowed(heap, manifest, for_reading)
    # The paths in a project start there, and `..` needs it to exist.
    manifest.parent.mkdir(parents=True, exist_ok=True)
    _link_copies(heap, manifest.parent)
    saved = None
    for draft in drafts(tops, wishes, budget, on_progress):
        if saved is None:
            refuse_if_there(manifest)
        elif manifest.exists() and manifest.read_bytes() != saved:
            raise InputError(f"{manifest} was edited meanwhile, so the search has stopped.")
        saved = draft.text.encode()
        with whole_file(manifest, "core", replace=True) as partial:
            partial.write_bytes(saved)
        yield replace(draft, notes=(*heap.notes, *draft.notes))


def refuse_if_there(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already. Name another folder.")


def _link_copies(heap: Heap, folder: Path) -> None:
    """A link, unlike a copy, follows edits of the file."""
    for name, source in heap.copies.items():
        link = folder / name
        if link.resolve() != source:
            refuse_if_there(link)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.path.relpath(source, link.parent.resolve()))
            heap.notes.append(f"{link} is a link to {source}, which the core opens by that name.")
