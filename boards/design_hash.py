"""The design hash that a core's descriptor must show, without running Migen each time."""

from collections.abc import Callable

from boards.tools.cache import Value, cached_value, source_hash
from crypto_fpga.catalog import CoreSpec
from protocol.link import Link


def expected_design_hash(spec: CoreSpec, link: Link) -> str:
    def compute() -> str:
        from crypto_fpga.top.link import design_hash, link_design

        return design_hash(link_design(spec, link))

    return cached_for_core("design-hash", spec, link, compute)


def revision(spec: CoreSpec) -> str:
    """Stored with every result of a core, on any link and in any scope, to show when it was edited.

    It is a design hash, so an upgrade that leaves the Verilog alone does not change it.
    """
    return expected_design_hash(spec, spec.default_link)


def cached_for_core(kind: str, spec: CoreSpec, key: object, make: Callable[[], Value]) -> Value:
    """What `make` finds by running Migen on a core, kept until the core's sources change."""
    sources = source_key(spec)
    return make() if sources is None else cached_value(kind, (sources, key), make)


def source_key(spec: CoreSpec) -> object | None:
    """Changes whenever the core's Verilog may. `None` if only that Verilog can tell."""
    ours = (source_hash("protocol", "crypto_fpga"), spec.name)
    if spec.user:
        return (*ours, spec.user.cache_key)
    return None if spec.architecture.is_external else ours
