"""The table `rtl` of a Xeda design. Xeda's own library would bring forty packages along."""

import re
from pathlib import Path
from typing import Any

from crypto_fpga.external.toml_file import read_toml
from host.new_core.heap import Heap
from protocol.errors import InputError

XEDA_SUFFIXES = (".toml", ".yaml", ".yml", ".json")


def read_xeda(path: Path, heap: Heap, wanted: str | None, within: tuple[Path, ...] = ()) -> None:
    """Of a project's designs, `wanted` names one or its top. `within` are those that need this."""
    import yaml

    if path.resolve() in within:
        raise InputError(f"The design {path} depends on itself.")
    try:
        is_toml = path.suffix.lower() == ".toml"
        design = read_toml(path) if is_toml else yaml.safe_load(path.read_bytes())
        design = _chosen(path, design, wanted)
        if isinstance(design, str):
            read_xeda(path.parent / design, heap, wanted, (*within, path.resolve()))
            return
        folder = path.parent / design.get("design_root", "")
        for dependency in design.get("dependencies") or ():
            uri = dependency if isinstance(dependency, str) else dependency["uri"]
            if re.match(r"(?!file:)[\w+]{2,}:|git@", uri):
                raise InputError(
                    f"{path} depends on {uri}, and nothing is fetched. Name the source files or "
                    "their folders instead."
                )
            needed = folder / uri.removeprefix("file:").removeprefix("//")
            read_xeda(needed, heap, None, (*within, path.resolve()))
        _add(design.get("rtl", design), folder, heap, has_parts=bool(design.get("dependencies")))
    except OSError as error:
        raise InputError(f"Cannot read the design {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML or JSON: {error}") from None
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(
            f"{path} is no Xeda design: it lacks a list `sources` under `rtl`."
        ) from None


def _chosen(path: Path, written: Any, wanted: str | None) -> Any:
    designs = written.get("design", written.get("designs", written))
    if not isinstance(designs, list):
        return designs
    if len(designs) == 1:
        return designs[0]
    tops = [
        Path(each).stem if isinstance(each, str) else each.get("rtl", each).get("top", each["name"])
        for each in designs
    ]
    if wanted not in tops:
        raise InputError(f"{path} has several designs. Choose with --top: {', '.join(tops)}.")
    return designs[tops.index(wanted)]


def _add(rtl: Any, folder: Path, heap: Heap, has_parts: bool) -> None:
    sources = rtl.get("sources", []) if has_parts else rtl["sources"]
    for entry in [sources] if isinstance(sources, str) else sources:
        written = entry if isinstance(entry, str) else entry.get("file") or entry["path"]
        written = re.sub(r"^\$\{?DESIGN_(ROOT|DIR)\}?/", "", written)
        is_pattern = "*" in written and not Path(written).is_absolute()
        for file in sorted(folder.glob(written)) if is_pattern else [folder / written]:
            heap.add(file)
            heap.search(file.parent)
    for name, value in _table(rtl.get("defines")).items():
        heap.define(name, True if value is None else value)
    # A design without a top of its own has that of the last one that it depends on.
    if rtl.get("top"):
        heap.top = str(rtl["top"])
        heap.parameters.clear()
    heap.parameters.update(_table(rtl.get("parameters") or rtl.get("generics")))


def _table(written: Any) -> dict[str, Any]:
    """Xeda also takes a list of entries, each with a `name` and a `value`."""
    if isinstance(written, list):
        return {each["name"]: each["value"] for each in written}
    return dict(written or {})
