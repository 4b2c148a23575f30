"""Finding any core by name: a described one, or a user's, whose sources the tools must read."""

from crypto_fpga.catalog import CoreSpec, described_core, manifest_and_choice, user_core
from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.manifest_file import read_manifest, read_manifests
from crypto_fpga.keying import Keying


def find_core(name: str) -> CoreSpec:
    """The core called `ALGORITHM` or `ALGORITHM:ARCHITECTURE`, or that of a `core.toml`.

    One of a manifest's several cores is chosen like `core.toml:shake128,W=64`. A key or a
    customisation string may follow, as in `kmac128@key=00ff`.
    """
    name, keying = Keying.split_off(name)
    path, choice = manifest_and_choice(name)
    spec = user_core(read_manifest(path, choice), _read_hdl) if path else described_core(name)
    return spec.keyed(keying)


def find_cores(name: str) -> list[CoreSpec]:
    """Every core that `name` stands for: a manifest has one for each mode and listed value."""
    name, keying = Keying.split_off(name)
    path, choice = manifest_and_choice(name)
    if path is None:
        return [described_core(name).keyed(keying)]
    return [user_core(each, _read_hdl).keyed(keying) for each in read_manifests(path, choice)]


def _read_hdl(manifest: Manifest) -> Hdl:
    # Imported here, since most commands never meet a user's core.
    from boards.hdl.reader import read_sources

    return read_sources(manifest)
