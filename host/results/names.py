"""A name of its own for each design, mix and workload."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple, Self

from crypto_fpga.keying import Keying

_HASH_DIGITS = 6


class DesignId(NamedTuple):
    """What one result says of the design that it is of.

    reference   : Finds the core: a built-in name, or the path of a manifest.
    view        : The wired link or the scope. Each has its own Verilog and `design_hash`.
    revision    : The same in all views, until the core is edited.
    keying      : A checksum of the key and the string in its manifest, if it has them.
    """

    reference: str
    core: str
    view: str
    design_hash: str
    revision: str
    keying: str = ""

    @classmethod
    def of(cls, reference: str, result: Any) -> Self:
        """From a result with `core`, `scope`, `link`, `design_hash` and `revision`."""
        view = str(result.link) if result.scope == "link" else result.scope
        revision = result.revision or result.design_hash
        return cls(reference, result.core, view, result.design_hash, revision)

    @classmethod
    def of_traces(cls, reference: str, result: Any, *view: str) -> Self:
        """Each `source` and set of `options` has a bench of its own. A file has only its path."""
        design_hash = result.design_hash or reference
        whole_view = ", ".join([*view, result.source, *result.options])
        return cls(reference, result.core, whole_view, design_hash, result.revision or design_hash)

    def keyed(self, keying: str) -> Self:
        return self._replace(revision=keyed_revision(self.revision, keying), keying=keying)

    @property
    def title(self) -> str:
        """The same hardware takes longer with a longer key, so that is part of its name."""
        keying = Keying.split_off(self.reference)[1].summary()
        return self.core.removesuffix(":basic") + (f" ({keying})" if keying else "")

    @property
    def hashes(self) -> set[str]:
        return {self.design_hash, self.revision}


class Name(NamedTuple):
    """`is_current` is false for a design from before its core's last edit."""

    label: str
    is_current: bool = True


def keyed_revision(revision: str, keying: str) -> str:
    """Another key in a manifest is an edit, though the hardware stays the same."""
    return hashlib.sha256(f"{revision} {keying}".encode()).hexdigest()[:16] if keying else revision


def design_names(
    history: Sequence[DesignId], join_copies: bool = True, present: Mapping[str, str] | None = None
) -> dict[DesignId, Name]:
    """Names for the designs of some results, which come oldest first.

    Cores of one name are told apart by their folders, and an edited core's earlier designs by a
    hash. With `join_copies`, the same sources in two folders get one label. `present` has the
    revision that some references have now; for the others it is the last one that was measured.
    """
    # Each once, in the order of its last result.
    designs = list(dict.fromkeys(reversed(history)))[::-1]
    revisions = {(each.core, each.reference): each.revision for each in designs}
    if present:
        revisions = {(core, at): present.get(at, last) for (core, at), last in revisions.items()}
    newest = {each._replace(design_hash=""): each.design_hash for each in designs}

    def state(design: DesignId) -> tuple[str, str]:
        """The hash that names it, and the folder if that counts."""
        # An upgrade can change the gateware around a core in one view alone.
        is_newest = newest[design._replace(design_hash="")] == design.design_hash
        folder = "" if join_copies else design.reference
        return design.revision if is_newest else design.design_hash, folder

    def is_current(design: DesignId) -> bool:
        return state(design)[0] == revisions[design.core, design.reference]

    current: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for design in filter(is_current, designs):
        current[design.title][state(design)] = design.reference

    def name(design: DesignId) -> Name:
        label, alike = design.title, current[design.title]
        if state(design) not in alike:
            label += f" (earlier {state(design)[0][:_HASH_DIGITS]})"
        elif len(alike) > 1:
            label += f" ({_telling_part(alike[state(design)], alike.values())})"
        return Name(label, is_current(design))

    return {design: name(design) for design in designs}


def file_titles(inputs: Iterable[tuple[str, str, str | None]]) -> dict[tuple[str, str], str]:
    """Titles for inputs that each have a name, a checksum of their contents and perhaps a path.

    Those of one name are told apart by their folders, or else by that checksum.
    """
    files: dict[str, dict[str, str | None]] = defaultdict(dict)
    for name, checksum, path in inputs:
        files[name][checksum] = path
    titles = {}
    for name, alike in files.items():
        paths = {path for path in alike.values() if path}
        for checksum, path in alike.items():
            has_folder = path and len(paths) == len(alike)
            mark = _telling_part(path or "", paths) if has_folder else checksum[:_HASH_DIGITS]
            titles[name, checksum] = f"{name} ({mark})" if len(alike) > 1 else name
    return titles


def _telling_part(path: str, paths: Collection[str]) -> str:
    """The fewest names of folders that tell a path from the others, without their common end."""
    ours = PurePath(path).parts[::-1]
    others = [PurePath(each).parts[::-1] for each in paths if each != path]
    ends = range(1, len(ours) + 1)
    shared = sum(all(each[:n] == ours[:n] for each in others) for n in ends)
    unique = next((n for n in ends if all(each[:n] != ours[:n] for each in others)), len(ours))
    return "/".join(ours[shared:unique][::-1]) or path
