"""Choosing the gateware that goes around a user's core."""

from pkgutil import resolve_name
from typing import Any, cast

from crypto_fpga.core import Core
from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.link import LinkWires
from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.adapters.words import WordPorts
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.interfaces.link import LinkInterface
from protocol.link import Link


def word_ports(
    user: UserCore, bare: Design | None = None, harsh: Harshness | None = None
) -> WordPorts:
    """Any core but a `link` core, between two streams of words."""
    return cast(WordPorts, resolve_name(user.interface.adapter)(user, bare, harsh))


def on_link(
    user: UserCore, link: Link, harsh: Harshness | None = None
) -> tuple[Any, UserModule, WordPorts | None]:
    """A module with the link's `pins`, and inside it the user's module and any `WordPorts`."""
    manifest = user.manifest
    if manifest.has_own_link:
        if link is not manifest.link:
            raise manifest.error(
                f"The core has its own handshake, that of the {manifest.link} link. "
                f"Use `--link {manifest.link}`, or correct `link` in the manifest."
            )
        wires = LinkWires(user)
        return wires, wires.user, None
    if not user.is_bare:
        core: Any = resolve_name(str(user.interface.core_adapter))(user)
        return LinkInterface(core, user.algorithm, link), core.user, None
    # Imported here, since LiteX is slow to import.
    from crypto_fpga.external.adapters.burst import BurstLink

    ports = word_ports(user, harsh=harsh)
    return BurstLink(user, ports, link), ports.user, ports


def as_core(user: UserCore) -> Core:
    """A core that is not measured bare, for the scopes `core` and `fifo`."""
    if user.interface.core_adapter is None:
        raise user.manifest.error(
            "The core has its link interface built in, so it cannot be measured without it. "
            "Use `--scope link`, for the cores beside it too."
        )
    return cast(Core, resolve_name(user.interface.core_adapter)(user))
