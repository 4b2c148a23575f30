"""Finding algorithms and cores by name. Nothing here imports Migen."""

import pkgutil
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from crypto_fpga import algorithms as families
from crypto_fpga.algorithm import Algorithm
from crypto_fpga.architecture import Architecture, deferred
from crypto_fpga.external.algorithm import check_algorithm, load_algorithm
from crypto_fpga.external.hdl import HdlReader
from crypto_fpga.external.keys import plain, suggestion
from crypto_fpga.external.manifest import FILE_NAME, Manifest
from crypto_fpga.external.renamed import PREFIX, renamed
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.generated.generic import LISTED, generic_architecture
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.framing import Framing
from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from protocol.errors import InputError
from protocol.link import Link

# An entry point of this group names a module with `ALGORITHMS`, like a family's package.
PLUG_IN_GROUP = "sasebo_checker.families"

# A user's folder of one of these names is that user's core, and ours is then `NAME:basic`. Any
# other built-in name means our core whatever the folders are, and the user's is `./NAME`.
_YIELDING_NAMES = (
    *("shake128", "shake256", "sha3-224", "sha3-384", "sha224", "sha384", "sha512-224"),
    *("sha512-256", "ascon-xof128", "ascon-hash-v12", "ascon-xof-v12", "blake2b512", "sm3"),
    *("cshake128", "cshake256", "kmac128", "kmac256", "turboshake128", "turboshake256"),
    "ascon-cxof128",
)


@dataclass(frozen=True)
class CoreSpec:
    """A core, named but not yet built. `user` is there for a core from a `core.toml`."""

    algorithm: HashFunction
    architecture: Architecture
    user: UserCore | None = None

    @property
    def manifest(self) -> str | None:
        """The path of a user's `core.toml`."""
        return str(self.user.manifest.path) if self.user else None

    @property
    def reference(self) -> str:
        """What `find_core` finds this core by, from any folder."""
        keying = self.algorithm.keying
        if self.user is None:
            return keying.applied_to(self.name)
        manifest = self.user.manifest
        path = manifest.folder.resolve() / manifest.path.name
        name = f"{path}:{manifest.choice}" if manifest.choice else str(path)
        # What the manifest itself says follows its edits.
        return name if keying == manifest.keying else keying.applied_to(name)

    def keyed(self, keying: Keying) -> "CoreSpec":
        """The same hardware, with a key or a string for its messages."""
        algorithm = self.algorithm.keyed(keying)
        if algorithm is self.algorithm:
            return self
        return replace(
            self, algorithm=algorithm, user=self.user and self.user.for_algorithm(algorithm)
        )

    @property
    def pads(self) -> bool:
        """Whether the core itself pads, so that it is sent the bare message."""
        return self.user is not None and self.user.manifest.pads

    def refusal(self, message: Message) -> str | None:
        """Why the core's ports cannot carry this message, or its output."""
        return self.user.framing.refusal(message) if self.user else None

    def counts_core(self, message: Message) -> bool:
        """Whether a link's `core` count means something for this message."""
        return self.user is None or self.user.counts_core(message)

    @property
    def name(self) -> str:
        return f"{self.algorithm.name}:{self.architecture.name}"

    @property
    def variants(self) -> Sequence[HashFunction]:
        """Every algorithm that the built core computes."""
        return self.architecture.variants or (self.algorithm,)

    @property
    def variant(self) -> int:
        """The number that chooses `algorithm` among the `variants`."""
        return [each.name for each in self.variants].index(self.algorithm.name)

    @property
    def framing(self) -> Framing:
        if self.user:
            return self.user.framing
        return Framing(self.algorithm, self.algorithm.needs_length)

    @property
    def default_link(self) -> Link:
        return self.user.manifest.link if self.user else Link.CLASSIC

    @property
    def is_converted(self) -> bool:
        """Whether its Verilog comes from GHDL, and so is trusted only once it passes vectors."""
        return self.user is not None and self.user.manifest.is_vhdl


@cache
def algorithms() -> dict[str, HashFunction]:
    """Every algorithm, by name."""
    found = [*_built_in().values(), *_plugged_in().values()]
    return {algorithm.name: algorithm for algorithm in sorted(found, key=lambda each: each.name)}


def find_algorithm(name: str) -> HashFunction:
    # Looking for plug-ins takes time, which a built-in name need not wait for.
    algorithm = _built_in().get(plain(name)) or _plugged_in().get(plain(name))
    if algorithm is None and (parts := re.fullmatch(r"(.+)rate(\d{1,5})", plain(name))):
        return _at_rate(find_algorithm(parts[1]), int(parts[2]))
    if algorithm is None:
        hint = suggestion(name, algorithms())
        raise InputError(f"Unknown algorithm {name!r}.{hint} `checker list` shows them all.")
    return algorithm


def architectures(algorithm: HashFunction) -> list[Architecture]:
    """The architectures that `checker list` shows, `basic` first."""
    found = []
    own = [each.name for each in own_architectures(algorithm)]
    for name in dict.fromkeys(["basic", *own, *LISTED]):
        with suppress(InputError):
            found.append(_architecture(algorithm, name))
    return [each for each in found if each is not None]


def own_architectures(algorithm: HashFunction) -> Sequence[Architecture]:
    """The cores that were written for the family. One named `basic` replaces the generated one."""
    if cores := _family_cores(algorithm):
        return list(cores.architectures(algorithm))
    return algorithm.architectures() if isinstance(algorithm, Algorithm) else ()


def refusals(algorithm: HashFunction) -> Mapping[str, str]:
    """Architectures that one might ask for and the function cannot have, with the reason."""
    if listed := getattr(_family_cores(algorithm), "refusals", None):
        return dict(listed(algorithm))
    return algorithm.refusals() if isinstance(algorithm, Algorithm) else {}


def manifest_path(name: str) -> Path | None:
    """The `core.toml` that `name` stands for, or `None` if it is the name of a described core."""
    if name.lower().endswith(".toml"):
        return Path(name)
    is_ours = plain(name) in _built_in() and plain(name) not in map(plain, _YIELDING_NAMES)
    path = Path(name) / FILE_NAME
    return path if not is_ours and path.is_file() else None


def manifest_and_choice(name: str) -> tuple[Path | None, str]:
    """The same, with what follows a colon, as in `core.toml:shake128,W=64`."""
    before, colon, choice = name.rpartition(":")
    if (path := manifest_path(name)) or not colon:
        return path, ""
    path = manifest_path(before)
    return (path, choice) if path and plain(before) not in map(plain, algorithms()) else (None, "")


def described_core(name: str) -> CoreSpec:
    """The core called `ALGORITHM` or `ALGORITHM:ARCHITECTURE`."""
    algorithm_name, _, architecture_name = name.partition(":")
    algorithm = find_algorithm(algorithm_name)
    wanted = architecture_name.strip().lower() or "basic"
    architecture = _architecture(algorithm, wanted)
    namesake = None if architecture else _namesake(algorithm_name)
    if namesake and (architecture := _architecture(namesake, wanted)):
        algorithm = namesake
    if architecture is None:
        names = [each.name for each in architectures(algorithm)]
        raise InputError(
            f"{algorithm.name} has no architecture {architecture_name!r}."
            f"{suggestion(architecture_name, names)} It has: {', '.join(names)}."
        )
    if plain(algorithm.name) not in _built_in():
        architecture = replace(architecture, is_external=True)
    return CoreSpec(algorithm, architecture)


def user_core(manifest: Manifest, read_hdl: HdlReader) -> CoreSpec:
    """A core of a `core.toml`. `read_hdl` is called when its sources are first needed."""
    if manifest.algorithm.lower().endswith(".py"):
        algorithm = load_algorithm(manifest.folder / manifest.algorithm)
        if plain(algorithm.name) in _built_in():
            algorithm = renamed(algorithm)
    else:
        try:
            algorithm = _namesake(manifest.algorithm) or find_algorithm(manifest.algorithm)
        except InputError as error:
            raise manifest.error(str(error)) from None
    try:
        algorithm = algorithm.keyed(manifest.keying)
    except InputError as error:
        raise manifest.error(str(error)) from None
    with suppress(InputError):
        # Results go by name, so a user's core must not pass for one of ours.
        if _architecture(algorithm, manifest.name):
            manifest = replace(manifest, name=PREFIX + manifest.name)
    if manifest.whole_bytes and algorithm.partial_byte:
        algorithm = copy(algorithm)
        algorithm.partial_output_byte = algorithm.partial_output_byte or algorithm.partial_byte
        algorithm.partial_byte = None
    if (most := manifest.max_output_bytes) and 8 * most < algorithm.digest_bits:
        if not algorithm.output_block_bits:
            raise manifest.error(f"{algorithm.name} gives more than `max_output_bytes`. Remove it.")
        algorithm = copy(algorithm)
        algorithm.digest_bits = 8 * most
    user = UserCore(manifest, algorithm, read_hdl)
    build = deferred("crypto_fpga.external.wrappers:as_core", user)
    summary = f"{manifest.top}, a user's {manifest.interface} core"
    architecture = Architecture(
        manifest.name,
        summary,
        build,
        None,
        is_external=True,
        is_masked=manifest.masking.draws_masks,
    )
    return CoreSpec(algorithm, architecture, user)


def _architecture(algorithm: HashFunction, name: str) -> Architecture | None:
    own = own_architectures(algorithm)
    for each in own:
        if each.name.lower() == name.lower():
            return each
    for refused, reason in refusals(algorithm).items():
        if refused.lower() == name.lower():
            raise InputError(f"{algorithm.name} cannot have the architecture {refused}: {reason}")
    if isinstance(algorithm, Algorithm):
        return generic_architecture(algorithm, name.lower(), own)
    return None


@cache
def _at_rate(algorithm: HashFunction, block_bits: int) -> HashFunction:
    if block_bits == algorithm.block_bits:
        return algorithm
    if other := algorithm.with_rate(block_bits):
        return other
    raise InputError(
        f"{algorithm.name} is not defined at the rate {block_bits}. Keccak's rate is a multiple of "
        "64 bits below 1600, and holds the digest."
    )


def _namesake(name: str) -> HashFunction | None:
    """A plug-in's algorithm that has the name of a built-in one."""
    return _plugged_in().get(plain(PREFIX + name)) if plain(name) in _built_in() else None


def _family_cores(algorithm: HashFunction) -> ModuleType | None:
    """The `cores.py` beside a built-in algorithm."""
    package = type(algorithm).__module__.rpartition(".")[0]
    has_cores = package.startswith(f"{families.__name__}.") and find_spec(f"{package}.cores")
    return import_module(f"{package}.cores") if has_cores else None


@cache
def _built_in() -> dict[str, HashFunction]:
    return {
        plain(algorithm.name): algorithm
        for module in pkgutil.iter_modules(families.__path__)
        if module.ispkg
        for algorithm in import_module(f"{families.__name__}.{module.name}").ALGORITHMS
    }


@cache
def _plugged_in() -> dict[str, HashFunction]:
    from importlib.metadata import entry_points

    found: dict[str, HashFunction] = {}
    for entry in entry_points(group=PLUG_IN_GROUP):
        try:
            for algorithm in entry.load().ALGORITHMS:
                check_algorithm(algorithm)
                if plain(algorithm.name) in _built_in():
                    algorithm = renamed(algorithm)
                if plain(algorithm.name) in _built_in() | found:
                    raise ValueError(f"the name {algorithm.name} is taken")
                found[plain(algorithm.name)] = algorithm
        except Exception as error:
            # Somebody else's package must not stop work on the other algorithms.
            print(f"Warning: cannot load the plug-in {entry.value}: {error}.", file=sys.stderr)
    return found
