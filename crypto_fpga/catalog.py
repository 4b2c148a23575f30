"""Finding algorithms and cores by name. Nothing here imports Migen."""

import pkgutil
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from crypto_fpga import algorithms as families
from crypto_fpga.algorithm import Algorithm, HashFunction
from crypto_fpga.architecture import Architecture
from crypto_fpga.architectures.generic import LISTED, generic_architecture
from protocol.errors import InputError


@dataclass(frozen=True)
class CoreSpec:
    """A core, named but not yet built. `manifest` is the path of a user's `core.toml`."""

    algorithm: HashFunction
    architecture: Architecture
    manifest: str | None = None

    @property
    def reference(self) -> str:
        """What `find_core` finds this core by."""
        return self.manifest or self.name

    @property
    def name(self) -> str:
        return f"{self.algorithm.name}:{self.architecture.name}"

    @property
    def variants(self) -> Sequence[HashFunction]:
        """Every algorithm that the built core computes."""
        return self.architecture.variants or (self.algorithm,)


@cache
def algorithms() -> dict[str, HashFunction]:
    """Every algorithm, by name."""
    found = [
        algorithm
        for module in pkgutil.iter_modules(families.__path__)
        if module.ispkg
        for algorithm in import_module(f"{families.__name__}.{module.name}").ALGORITHMS
    ]
    return {algorithm.name: algorithm for algorithm in sorted(found, key=lambda each: each.name)}


def find_algorithm(name: str) -> HashFunction:
    known = {_plain(each): algorithm for each, algorithm in algorithms().items()}
    if _plain(name) not in known:
        hint = _suggestion(name, algorithms())
        raise InputError(f"Unknown algorithm {name!r}.{hint} `checker list` shows them all.")
    return known[_plain(name)]


def architectures(algorithm: HashFunction) -> list[Architecture]:
    """The architectures that `checker list` shows, `basic` first."""
    found = []
    own = [each.name for each in algorithm.architectures()]
    for name in dict.fromkeys(["basic", *own, *LISTED]):
        with suppress(InputError):
            found.append(_architecture(algorithm, name))
    return [each for each in found if each is not None]


def find_core(name: str) -> CoreSpec:
    """The core called `ALGORITHM` or `ALGORITHM:ARCHITECTURE`."""
    algorithm_name, _, architecture_name = name.partition(":")
    algorithm = find_algorithm(algorithm_name)
    architecture = _architecture(algorithm, architecture_name.strip().lower() or "basic")
    if architecture is None:
        names = [each.name for each in architectures(algorithm)]
        raise InputError(
            f"{algorithm.name} has no architecture {architecture_name!r}."
            f"{_suggestion(architecture_name, names)} It has: {', '.join(names)}."
        )
    return CoreSpec(algorithm, architecture)


def _architecture(algorithm: HashFunction, name: str) -> Architecture | None:
    for own in algorithm.architectures():
        if own.name.lower() == name.lower():
            return own
    for refused, reason in algorithm.refusals().items():
        if refused.lower() == name.lower():
            raise InputError(f"{algorithm.name} cannot have the architecture {refused}: {reason}")
    if isinstance(algorithm, Algorithm):
        return generic_architecture(algorithm, name.lower())
    return None


def _plain(name: str) -> str:
    return re.sub(r"[-_\s]", "", name.lower().replace("ø", "oe"))


def _suggestion(name: str, names: Iterable[str]) -> str:
    by_plain = {_plain(each): each for each in names}
    close = [by_plain[each] for each in get_close_matches(_plain(name), by_plain)]
    return f" Did you mean {' or '.join(close)}?" if close else ""
