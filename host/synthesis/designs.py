"""The name of a core's Verilog in a scope."""

from boards.design_hash import expected_design_hash
from crypto_fpga.catalog import CoreSpec
from host.measurement import Scope
from host.synthesis.scopes import scope_design
from protocol.descriptor import DESIGN_HASH_BYTES
from protocol.link import Link


def design_hash(spec: CoreSpec, scope: Scope, link: Link = Link.CLASSIC) -> str:
    """Names the Verilog. In the scope `link` it is the hash in the core's descriptor."""
    if scope is Scope.LINK:
        return expected_design_hash(spec, link)
    return scope_design(spec, scope).content_hash[: 2 * DESIGN_HASH_BYTES]
