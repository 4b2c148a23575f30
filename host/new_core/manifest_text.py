"""A manifest's keys as TOML that reads as if written by hand."""

import json
import posixpath
import re
from pathlib import Path
from typing import Any

from crypto_fpga.external.sources import Project, is_vhdl

_LINE = 100


def project_keys(project: Project) -> dict[str, Any]:
    return {
        "top": project.top,
        "sources": _as_patterns(project.sources, project.folder),
        "include": project.include,
        "libraries": project.libraries,
        "defines": project.defines,
        "parameters": project.parameters,
    }


def as_toml(keys: dict[str, Any], comments: dict[str, str] | None = None) -> str:
    """Empty lists and tables are left out. `comments` follow their keys."""
    notes = {key: f"  # {comment}" for key, comment in (comments or {}).items()}
    lines = [
        f"{key} = {_value(value)}{notes.get(key, '')}"
        for key, value in keys.items()
        if not isinstance(value, dict) and value != []
    ]
    for key, table in keys.items():
        if isinstance(table, dict) and table:
            lines += ["", f"[{key}]{notes.get(key, '')}"]
            for name, value in table.items():
                written = f"0x{value:02x}" if key == "registers" else _value(value)
                is_bare = re.fullmatch(r"[A-Za-z0-9_-]+", name)
                lines.append(f"{name if is_bare else _value(name)} = {written}")
    return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    is_long = isinstance(value, list) and len(text) > _LINE - len("sources = ")
    return json.dumps(value, ensure_ascii=False, indent=4) if is_long else text


def _as_patterns(names: list[str], folder: Path) -> list[str]:
    """A pattern for several files that are all of their kind in a folder, if the order allows."""
    patterns = []
    for name in names:
        inside, suffix = posixpath.dirname(name), posixpath.splitext(name)[1]
        alike = [
            posixpath.join(inside, p.name) for p in sorted((folder / inside).glob(f"*{suffix}"))
        ]
        ours = [each for each in names if each in alike]
        is_whole = (sorted(ours) if is_vhdl(name) else ours) == alike
        is_plain = len(alike) > 2 and not re.search(r"[*?\[]", inside)
        patterns.append(posixpath.join(inside, f"*{suffix}") if is_whole and is_plain else name)
    return list(dict.fromkeys(patterns))
