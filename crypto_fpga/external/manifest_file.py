"""Reading a `core.toml`."""

import re
from pathlib import Path
from typing import Any

from crypto_fpga.external.choices import ManifestChoice, choices, chosen
from crypto_fpga.external.interfaces import INTERFACES, find_interface
from crypto_fpga.external.keys import (
    IDENTIFIER,
    Invalid,
    bounded,
    checked_keys,
    choice,
    table,
)
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.masking import read_masking
from crypto_fpga.external.sources import library_files, source_files
from crypto_fpga.external.toml_file import read_toml
from crypto_fpga.keying import Keying
from protocol.errors import InputError
from protocol.link import WIRED_LINKS, Link

MAX_BURST_BYTES = 1 << 15

# The keys that every interface has, and their types.
_KEYS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("algorithm", "interface", "top"), (str,)),
    **dict.fromkeys(("sources", "include"), (list,)),
    **dict.fromkeys(("name", "link", "byte_order", "digest_byte_order"), (str,)),
    **dict.fromkeys(("key", "customisation"), (str,)),
    **dict.fromkeys(("word_bits", "max_message_bytes", "max_output_bytes"), (int,)),
    "starts_from_zero": (bool,),
    **dict.fromkeys(("ports", "constants", "parameters", "defines"), (dict,)),
    **dict.fromkeys(("libraries", "modes", "masks"), (dict,)),
}
_BYTE_ORDERS = ("big", "little")


def read_manifests(path: Path, wanted: str = "", only_one: bool = False) -> list[Manifest]:
    """Each core of a manifest, or those that fit a choice like `shake128,W=64`."""
    try:
        keys = _keys(read_toml(path))
        found = chosen(choices(keys), wanted, keys.get("algorithm") if only_one else None)
        if only_one and len(found) > 1:
            raise Invalid(
                f"This command takes one core, and the manifest has {len(found)}. Name one, "
                f"like {path}:{found[0].label}. They are: {' '.join(each.label for each in found)}"
            )
        sources = source_files(path, keys["sources"])
        return [_manifest(path, keys, sources, each) for each in found]
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. `checker new-core DIR` writes a manifest."
        ) from None
    except Invalid as problem:
        raise InputError(f"{path}: {problem}") from None


def read_manifest(path: Path, wanted: str = "") -> Manifest:
    [manifest] = read_manifests(path, wanted, only_one=True)
    return manifest


def _keys(written: dict[str, Any]) -> dict[str, Any]:
    own = {key: kinds for each in INTERFACES.values() for key, kinds in each.keys.items()}
    keys = checked_keys(written, _KEYS | own)
    for key in ("modes" if keys.get("modes") else "algorithm", "interface", "top", "sources"):
        if not keys.get(key):
            raise Invalid(f"`{key}` is missing. Give it above the first [table].")
    keys["interface"] = interface = find_interface(keys["interface"])
    for key in own:
        if key in keys and key not in interface.keys:
            owners = " or ".join(name for name, each in INTERFACES.items() if key in each.keys)
            raise Invalid(f"`{key}` is only for the interface {owners}. Remove it.")
    if not re.fullmatch(IDENTIFIER, keys["top"]):
        raise Invalid(f"`top` must be the name of a module or an entity, not {keys['top']!r}.")
    return keys


def _manifest(
    path: Path, keys: dict[str, Any], sources: list[str], one: ManifestChoice
) -> Manifest:
    interface = keys["interface"]
    name = keys.get("name", keys["top"]) + one.suffix
    if not re.fullmatch(r"[\w.+-]{1,48}", name, re.ASCII):
        raise Invalid(f"Set `name` to at most 48 letters, digits and ._+-, unlike {name!r}.")
    options = interface.read_options(keys)
    ports = {role.lower(): port for role, port in table(keys, "ports", str, int, list).items()}
    program = interface.read_program(keys, bool(one.modes))
    pads = keys.get("pads", interface.pads_by_default(ports, options, program))
    masking = read_masking(keys.get("masks", {}), interface.takes_shares)
    byte_order = choice(keys, "byte_order", _BYTE_ORDERS, interface.byte_order)
    return Manifest(
        path=path,
        choice=one.label,
        algorithm=one.algorithm,
        interface=interface.name,
        top=keys["top"],
        sources=sources,
        libraries=library_files(path, keys.get("libraries", {})),
        name=name,
        include=_folders(path.parent, keys.get("include", [])),
        link=Link(choice(keys, "link", WIRED_LINKS, Link.CLASSIC)),
        options=options,
        is_bare=interface.is_bare(pads),
        has_own_link=interface.has_own_link,
        pads=pads,
        full_last=keys.get("full_last"),
        whole_bytes=pads and keys.get("whole_bytes", True),
        reset_between=keys.get("reset_between"),
        stalls=keys.get("stalls", interface.stalls),
        starts_from_zero=keys.get("starts_from_zero", False),
        burst_bytes=bounded(keys, "burst_bytes", MAX_BURST_BYTES),
        max_message_bytes=bounded(keys, "max_message_bytes", 1 << 62),
        max_output_bytes=bounded(keys, "max_output_bytes", 1 << 62, least=1),
        byte_order=byte_order,
        digest_byte_order=choice(keys, "digest_byte_order", _BYTE_ORDERS, byte_order),
        word_bits=keys.get("word_bits"),
        ports=ports,
        constants=table(keys, "constants", int, bool),
        parameters=one.parameters,
        defines=one.defines,
        modes=one.modes,
        program=program,
        masking=masking,
        keying=_keying(keys),
    )


def _keying(keys: dict[str, Any]) -> Keying:
    try:
        return Keying.typed(keys.get("key"), keys.get("customisation"))
    except InputError as error:
        raise Invalid(str(error)) from None


def _folders(folder: Path, paths: list[Any]) -> list[str]:
    for path in paths:
        if not isinstance(path, str) or not path.isprintable():
            raise Invalid(f"`include` holds {path!r}. Write each path in quotes, with / in it.")
    names = [path.replace("\\", "/") for path in paths]
    for name in names:
        if not (folder / name).is_dir():
            raise Invalid(f"The include folder {folder / name} does not exist.")
    return names
