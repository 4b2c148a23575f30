"""The several cores of one manifest: one for each mode, and for each value in a list."""

import re
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from crypto_fpga.external.keys import Invalid, plain, table

MAX_CORES = 256


@dataclass(frozen=True)
class ManifestChoice:
    """`varied` holds the parameters and defines that list several values, as text."""

    algorithm: str
    modes: tuple[int, ...]
    parameters: dict[str, int | bool | str]
    defines: dict[str, int | str]
    varied: dict[str, str]

    @property
    def words(self) -> list[str]:
        settings = [f"{name}={value}" for name, value in self.varied.items()]
        return [self.algorithm, *settings] if len(self.modes) > 1 else settings

    @property
    def label(self) -> str:
        return ",".join(self.words)

    @property
    def suffix(self) -> str:
        """For the core's name, which has the algorithm in front already."""
        return "".join(f"-{name}_{value}" for name, value in self.varied.items())


def choices(keys: dict[str, Any]) -> list[ManifestChoice]:
    tables = {
        "parameters": table(keys, "parameters", int, bool, str, list),
        "defines": table(keys, "defines", int, str, list),
    }
    lists = {
        (key, name): values
        for key, entries in tables.items()
        for name, values in entries.items()
        if isinstance(values, list)
    }
    for (key, name), values in lists.items():
        if len({_as_text(value).lower() for value in values}) < len(values):
            raise Invalid(f"Two values of `{name}` in [{key}] would give cores of one name.")
    if len({name for _, name in lists}) < len(lists):
        raise Invalid("A parameter and a define of one name cannot both list values.")
    modes = _modes(keys)
    algorithms = list(modes) or [keys["algorithm"]]
    if (count := len(algorithms) * prod(map(len, lists.values()))) > MAX_CORES:
        raise Invalid(f"The lists give {count} cores, and the limit is {MAX_CORES}.")

    found = []
    for algorithm, *values in product(algorithms, *lists.values()):
        single = {key: dict(entries) for key, entries in tables.items()}
        for (key, name), value in zip(lists, values):
            single[key][name] = value
        varied = {name: _as_text(value) for (_, name), value in zip(lists, values)}
        own_first = tuple(modes[each] for each in sorted(modes, key=lambda at: at != algorithm))
        found.append(
            ManifestChoice(algorithm, own_first, single["parameters"], single["defines"], varied)
        )
    return found


def chosen(
    found: list[ManifestChoice], wanted: str, default_algorithm: str | None
) -> list[ManifestChoice]:
    """Those that fit each word of `wanted`, and then those of the default if any is left."""

    def spelled(word: str) -> str:
        name, equals, value = word.partition("=")
        return plain(name) + equals + value.strip().lower()

    words = {spelled(word) for word in wanted.split(",") if word.strip()}
    fitting = [each for each in found if words <= set(map(spelled, [each.algorithm, *each.words]))]
    if not fitting:
        labels = " ".join(each.label for each in found)
        hint = f"They are: {labels}" if labels else "It has only one, so give its path alone."
        raise Invalid(f"No core of the manifest is {wanted!r}. {hint}")
    default = plain(default_algorithm or "")
    return [each for each in fitting if plain(each.algorithm) == default] or fitting


def _modes(keys: dict[str, Any]) -> dict[str, int]:
    modes: dict[str, Any] = keys.get("modes", {})
    for name, value in modes.items():
        if type(value) is not int or value < 0:
            raise Invalid(
                f'[modes] takes lines like `"shake128" = 2`, the algorithm and the value of the '
                f"mode input, unlike `{name}` = {value!r}."
            )
    names = {plain(name) for name in modes}
    if len(names) < len(modes):
        raise Invalid("[modes] names an algorithm twice.")
    if modes and "algorithm" in keys and plain(keys["algorithm"]) not in names:
        raise Invalid(f"[modes] has no value for the `algorithm`, {keys['algorithm']}.")
    return modes


def _as_text(value: int | bool | str) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub(r"[^\w.+-]", "_", text, flags=re.ASCII)
