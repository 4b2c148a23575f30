"""The scope `fifo`: the core behind FIFO ports."""

from migen import Signal

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.core import Core, Lane
from crypto_fpga.gateware.signal_names import stable_names
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.interfaces.fifo import MAX_PORT_BITS, FifoInterface
from crypto_fpga.top.module import clocked, numbered_ports


@stable_names()
def fifo_design(spec: CoreSpec, probed: bool = False) -> Design:
    """Module `hash_fifo`: a `FifoInterface` for each lane, and a synchronous reset `rst`.

    If `probed`, the core's `busy` is an output too, for a bench that counts its cycles.
    """
    rst = Signal()
    core = spec.architecture.build()
    interfaces = tuple(fifo_interface(spec, core, lane, rst) for lane in core.lanes)
    inputs, outputs = numbered_ports(interfaces)
    if probed:
        outputs["busy"] = core.busy
    return clocked(spec, "hash_fifo", [core, *interfaces], inputs | {"rst": rst}, outputs)


def fifo_interface(
    spec: CoreSpec, core: Core, lane: Lane, rst: Signal, sends_length: bool = True
) -> FifoInterface:
    """The interface for one lane of `core`, with the kind of buffer that suits the core."""
    cycles = spec.architecture.cycles
    block_bits = max(variant.block_bits for variant in spec.variants)
    slack = (
        cycles is not None
        and core.input_bits == block_bits
        and -(-block_bits // MAX_PORT_BITS) < cycles.per_block - cycles.overlap
    )
    # Behind hardware padding, the length of an output is held for one message only.
    has_one_length = len(spec.variants) == 1 and not spec.algorithm.output_block_bits
    overlaps = spec.architecture.overlaps_messages and (sends_length or has_one_length)
    direct, skips = core.buffers_input, core.shortcut.skips if core.shortcut else None
    return FifoInterface(lane, spec.variants, rst, slack, direct, sends_length, overlaps, skips)
