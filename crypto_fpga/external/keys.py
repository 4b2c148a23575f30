"""Checking the keys of a TOML file that a user typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_$]*"

_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: 'a list like ["a", "b"]',
    dict: "a table",
}


class Invalid(Exception):
    """What is wrong with a file, without its path."""


def plain(name: str) -> str:
    """A name without the differences that people type."""
    return re.sub(r"[-_\s]", "", unicodedata.normalize("NFKC", name).lower().replace("ø", "oe"))


def suggestion(name: str, names: Iterable[str]) -> str:
    """A question to put after a complaint about `name`, if one of `names` is like it."""
    by_plain = {plain(each): each for each in names}
    close = [by_plain[each] for each in get_close_matches(plain(name), by_plain)]
    return f" Did you mean {' or '.join(close)}?" if close else ""


def checked_keys(written: dict[str, Any], kinds: Mapping[str, tuple[type, ...]]) -> dict[str, Any]:
    """`written` under the spellings of `kinds`. One text stands for a list of one."""
    keys, known = {}, {plain(key): key for key in kinds}
    for spelling, value in written.items():
        key = known.get(plain(spelling))
        if key is None:
            hint = suggestion(spelling, kinds) or f" The keys are: {', '.join(kinds)}."
            raise Invalid(f"Unknown key `{spelling}`.{hint}")
        if key in keys:
            raise Invalid(f"`{key}` is given twice. Remove one.")
        if list in kinds[key] and isinstance(value, str):
            value = [value]
        if type(value) not in kinds[key]:
            raise Invalid(f"`{key}` must be {_either(kinds[key])}, not {value!r}.")
        keys[key] = value.strip() if isinstance(value, str) else value
    return keys


def choice(keys: dict[str, Any], key: str, choices: Iterable[str], default: str = "") -> str:
    value: str = keys.get(key, default)
    by_plain = {plain(each): each for each in choices}
    if plain(value) not in by_plain:
        raise Invalid(f"`{key}` is one of {', '.join(by_plain.values())}, not {value!r}.")
    return by_plain[plain(value)]


def bounded(keys: dict[str, Any], key: str, most: int, least: int = 0) -> int | None:
    value: int | None = keys.get(key)
    if value is not None and not least <= value <= most:
        raise Invalid(f"`{key}` is from {least} to {most}, not {value}.")
    return value


def table(keys: dict[str, Any], key: str, *kinds: type) -> dict[str, Any]:
    """A table of HDL names. If `list` is among the `kinds`, a value may list the others."""
    entries: dict[str, Any] = keys.get(key, {})
    for name, value in entries.items():
        if not re.fullmatch(IDENTIFIER, name):
            raise Invalid(f"{name!r} in [{key}] is not an HDL name.")
        is_list = list in kinds and isinstance(value, list) and value
        for each in value if is_list else [value]:
            if type(each) not in set(kinds) - {list} or not str(each).isprintable():
                raise Invalid(f"`{name}` in [{key}] must be {_either(kinds)}, not {value!r}.")
    return entries


def _either(kinds: Iterable[type]) -> str:
    return " or ".join(_KINDS[kind] for kind in kinds)
