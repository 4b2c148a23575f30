"""The tools' scripts are files beside this one. What differs between runs is in `settings.tcl`."""

import re
from pathlib import Path

Value = str | float | list[str]


def script_files(*names: str) -> dict[str, str]:
    return {name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names}


def settings_file(**variables: Value) -> dict[str, str]:
    lines = (f"set {name} {_word(value)}\n" for name, value in variables.items())
    return {"settings.tcl": "".join(lines)}


def _word(value: Value) -> str:
    """One word of Tcl, in which nothing is substituted."""
    if isinstance(value, list):
        return f"[list {' '.join(map(_word, value))}]"
    text = str(int(value) if isinstance(value, bool) else value)
    return re.sub(r"[^\w.+-]", r"\\\g<0>", text) or "{}"
