"""A core as Verilog, in each of its three scopes."""

from dataclasses import replace
from typing import Any

from migen import ClockDomain, Module, Signal

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.interfaces.descriptor import DescriptorResponder, descriptor_rom
from crypto_fpga.interfaces.fifo import MAX_PORT_BITS, FifoInterface
from crypto_fpga.interfaces.link import LinkInterface
from crypto_fpga.verilog import Design, emit
from protocol.descriptor import DESIGN_HASH_BYTES, Descriptor
from protocol.link import WIRES, Link


def link_design(spec: CoreSpec, link: Link = Link.CLASSIC) -> Design:
    """The whole crypto FPGA: module `crypto_fpga`, with `clk` and the link's wires as ports."""
    interface = LinkInterface(spec.architecture.build(), spec.algorithm, link)
    responder = DescriptorResponder(interface.pins)
    inputs, outputs = (
        {wire.name: getattr(responder.pins, wire.name) for wire in WIRES if wire.to_core == inward}
        for inward in (True, False)
    )
    design = _clocked("crypto_fpga", [interface, responder], inputs, outputs)
    descriptor = Descriptor(
        algorithms=tuple(variant.name for variant in spec.variants),
        architecture=spec.architecture.name,
        link=link,
        has_busy=True,
        design_hash=design_hash(design),
    )
    return replace(design, files=design.files | descriptor_rom(descriptor).files)


def design_hash(design: Design) -> str:
    """What the descriptor of a `link_design` says: the hash of all its files but the descriptor."""
    files = {name: text for name, text in design.files.items() if name != "descriptor_rom.v"}
    return replace(design, files=files).content_hash[: 2 * DESIGN_HASH_BYTES]


def core_design(spec: CoreSpec) -> Design:
    """The core alone: module `hash_core`, with each lane's ports suffixed by its number."""
    core = spec.architecture.build()
    inputs, outputs = _numbered_ports(core.lanes)
    return _clocked("hash_core", [core], inputs, outputs | {"busy": core.busy})


def fifo_design(spec: CoreSpec) -> Design:
    """Module `hash_fifo`: a `FifoInterface` for each lane, and a synchronous reset `rst`."""
    core, algorithm, cycles = spec.architecture.build(), spec.algorithm, spec.architecture.cycles
    rst = Signal()
    slack = (
        cycles is not None
        and core.input_bits == algorithm.block_bits
        and -(-algorithm.block_bits // MAX_PORT_BITS) < cycles.per_block - cycles.overlap
    )
    digest_bits = max(variant.digest_bits for variant in spec.variants)
    interfaces = [FifoInterface(lane, algorithm, digest_bits, rst, slack) for lane in core.lanes]
    inputs, outputs = _numbered_ports(interfaces)
    return _clocked("hash_fifo", [core, *interfaces], inputs | {"rst": rst}, outputs)


def _numbered_ports(parts: list[Any]) -> tuple[dict[str, Signal], dict[str, Signal]]:
    inputs, outputs = {}, {}
    for number, part in enumerate(parts):
        inputs |= {f"{name}_{number}": port for name, port in part.inputs().items()}
        outputs |= {f"{name}_{number}": port for name, port in part.outputs().items()}
    return inputs, outputs


def _clocked(
    name: str, parts: list[Any], inputs: dict[str, Signal], outputs: dict[str, Signal]
) -> Design:
    top = Module()
    # There is no global reset: `init` restarts all that needs it.
    domain = ClockDomain("sys", reset_less=True)
    top.clock_domains += domain
    top.submodules += parts
    return emit(top, name, {"clk": domain.clk} | inputs, outputs)
