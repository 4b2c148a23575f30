"""Finding any core by name: a described one, or a user's, whose sources the tools must read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape, glob
from pathlib import Path

from crypto_fpga.catalog import (
    CoreSpec,
    algorithms,
    architectures,
    described_core,
    manifest_and_choice,
    manifest_path,
    user_core,
)
from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.manifest_file import read_manifest, read_manifests
from crypto_fpga.keying import Keying
from protocol.errors import InputError


def find_core(name: str) -> CoreSpec:
    """The core called `ALGORITHM` or `ALGORITHM:ARCHITECTURE`, or that of a `core.toml`.

    One of a manifest's several cores is chosen like `core.toml:shake128,W=64`. A key or a
    customisation string may follow, as in `kmac128@key=00ff`.
    """
    if is_pattern(name):
        first, *others = find_cores(name)
        if others:
            raise InputError(
                f"{name} stands for {len(others) + 1} cores, and only one can be taken here. "
                f"Name one, such as {first.reference}."
            )
        return first
    name, keying = Keying.split_off(name)
    path, choice = manifest_and_choice(name)
    spec = user_core(read_manifest(path, choice), _read_hdl) if path else described_core(name)
    return spec.keyed(keying)


def find_cores(name: str) -> list[CoreSpec]:
    """Every core that `name` stands for: a manifest has one for each mode and listed value.

    A `*` stands for any text, as in `shake128:*`, `*:best` and `my-cores/*`.
    """
    bare, keying = Keying.split_off(name)
    path, choice = manifest_and_choice(bare)
    if is_pattern(name):
        specs = list(_matching(bare))
        if not specs:
            raise InputError(f"No core matches {bare!r}. `checker list` shows the built-in ones.")
    elif path:
        specs = [user_core(each, _read_hdl) for each in read_manifests(path, choice)]
    else:
        specs = [described_core(bare)]
    return [each.keyed(keying) for each in specs]


def core_of(core: str | Path | CoreSpec) -> CoreSpec:
    """For the API's calls, which take a name, a manifest or a core that is found already."""
    return core if isinstance(core, CoreSpec) else find_core(str(core))


def cores_of(cores: Iterable[str | Path | CoreSpec]) -> list[CoreSpec]:
    """The same for a list, in which a name may stand for several."""
    found = ([each] if isinstance(each, CoreSpec) else find_cores(str(each)) for each in cores)
    return [spec for specs in found for spec in specs]


def all_modes(spec: CoreSpec) -> list[CoreSpec]:
    """The core, and then the same hardware in each of its other modes."""
    built = spec.architecture
    if spec.manifest:
        modes = [each for each in find_cores(spec.manifest) if each.architecture.name == built.name]
    else:
        modes = [find_core(f"{each.name}:{built.name}") for each in built.variants]
    return [spec, *(each for each in modes if each.algorithm.name != spec.algorithm.name)]


def is_pattern(name: str) -> bool:
    """A manifest whose path has a star is none."""
    bare = Keying.split_off(name)[0]
    if "*" not in bare:
        return False
    path, choice = manifest_and_choice(bare)
    return "*" in choice or not (path and path.exists())


def matches(pattern: str, text: str) -> bool:
    """In any letter case. Only the star is special."""
    return fnmatchcase(text.lower(), _only_stars(pattern.strip().lower()))


def _only_stars(pattern: str) -> str:
    """As a glob in which nothing else is special."""
    return "*".join(map(escape, pattern.split("*")))


def _matching(pattern: str) -> Iterator[CoreSpec]:
    path, choice = manifest_and_choice(pattern)
    if path and path.exists():
        yield from (each for each in find_cores(str(path)) if matches(choice, each.algorithm.name))
    elif path or "/" in pattern:
        for found in sorted(glob(_only_stars(pattern))):  # noqa: PTH207
            if manifest_path(found):
                yield from find_cores(found)
    else:
        algorithm, _, architecture = pattern.partition(":")
        yield from _built_in(algorithm, architecture)


def _built_in(algorithm_pattern: str, architecture: str) -> Iterator[CoreSpec]:
    for name, algorithm in algorithms().items():
        if not matches(algorithm_pattern, name):
            continue
        if "*" in architecture:
            for each in architectures(algorithm):
                if matches(architecture, each.name):
                    yield described_core(f"{name}:{each.name}")
        else:
            # Not every algorithm has every architecture.
            with suppress(InputError):
                yield described_core(f"{name}:{architecture}")


def _read_hdl(manifest: Manifest) -> Hdl:
    # Imported here, since most commands never meet a user's core.
    from boards.hdl.reader import read_sources

    return read_sources(manifest)
