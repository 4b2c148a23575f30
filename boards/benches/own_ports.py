"""What `--link ports` drives. A warm cache finds it without running Migen.

A built-in core's own ports are its FIFO ports, the scope `fifo`: they are words, like those of the
cores that it is compared with. A user's core has the ports that its author gave it.
"""

from pathlib import Path

from boards.design_hash import cached_for_core
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from protocol.descriptor import DESIGN_HASH_BYTES


def own_ports(spec: CoreSpec) -> tuple[Design, str]:
    """The design to drive, and the hash of the one whose Fmax may time its cycles.

    The two differ only in what the bench needs to reach the core and to count.
    """
    return cached_for_core("own-ports", spec, Path(__file__).read_text(), lambda: _build(spec))


def _build(spec: CoreSpec) -> tuple[Design, str]:
    from crypto_fpga.top.core import core_design
    from crypto_fpga.top.fifo import fifo_design
    from crypto_fpga.top.user import user_ports_design

    if spec.user:
        driven, timed = user_ports_design(spec, probed=True), core_design(spec)
    else:
        driven, timed = fifo_design(spec, probed=True), fifo_design(spec)
    return driven, timed.content_hash[: 2 * DESIGN_HASH_BYTES]
