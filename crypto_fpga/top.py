"""A core as Verilog, in each of its three scopes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from migen import ClockDomain, Module, Signal

from crypto_fpga import signal_names
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.manifest import Interface
from crypto_fpga.external.wrappers import WordPorts, on_link
from crypto_fpga.interfaces.descriptor import DescriptorResponder, descriptor_rom
from crypto_fpga.interfaces.fifo import MAX_PORT_BITS, FifoInterface
from crypto_fpga.interfaces.link import LinkInterface
from crypto_fpga.verilog import Design, emit
from protocol.descriptor import DESIGN_HASH_BYTES, Descriptor
from protocol.link import WIRES, Link

signal_names.install()


def link_design(spec: CoreSpec, link: Link = Link.CLASSIC, probed: bool = False) -> Design:
    """The whole crypto FPGA: module `crypto_fpga`, with `clk` and the link's wires as ports.

    If `probed`, each port of a user's core is also an output, `probe_` and its role, and
    the input `stall` holds up its reply.
    """
    probes, stalls = {}, {}
    if spec.user:
        interface, user_module = on_link(spec.user, link)
        if probed:
            probes = {f"probe_{role}": port for role, port in user_module.port.items()}
            stalls = {"stall": user_module.stall}
    else:
        interface = LinkInterface(spec.architecture.build(), spec.algorithm, link)
    responder = DescriptorResponder(interface.pins)
    inputs, outputs = (
        {wire.name: getattr(responder.pins, wire.name) for wire in WIRES if wire.to_core == inward}
        for inward in (True, False)
    )
    design = _clocked(
        spec, "crypto_fpga", [interface, responder], inputs | stalls, outputs | probes
    )
    descriptor = Descriptor(
        algorithms=tuple(variant.name for variant in spec.variants),
        architecture=spec.architecture.name,
        link=link,
        has_busy=spec.user.has_busy if spec.user else True,
        design_hash=design_hash(design),
    )
    return replace(design, files=design.files | descriptor_rom(descriptor).files)


def design_hash(design: Design) -> str:
    """What the descriptor of a `link_design` says: the hash of all its files but the descriptor."""
    files = {name: text for name, text in design.files.items() if name != "descriptor_rom.v"}
    return replace(design, files=files).content_hash[: 2 * DESIGN_HASH_BYTES]


def core_design(spec: CoreSpec) -> Design:
    """The core alone: module `hash_core`, with each lane's ports suffixed by its number."""
    if _has_own_fifo_ports(spec):
        return fifo_design(spec)
    core = spec.architecture.build()
    inputs, outputs = _numbered_ports(core.lanes)
    return _clocked(spec, "hash_core", [core], inputs, outputs | {"busy": core.busy})


def fifo_design(spec: CoreSpec) -> Design:
    """Module `hash_fifo`: a `FifoInterface` for each lane, and a synchronous reset `rst`."""
    rst = Signal()
    if spec.user and _has_own_fifo_ports(spec):
        ports = WordPorts(spec.user, rst)
        inputs, outputs = _numbered_ports([ports])
        return _clocked(spec, "hash_fifo", [ports], inputs | {"rst": rst}, outputs)
    core, algorithm, cycles = spec.architecture.build(), spec.algorithm, spec.architecture.cycles
    slack = (
        cycles is not None
        and core.input_bits == algorithm.block_bits
        and -(-algorithm.block_bits // MAX_PORT_BITS) < cycles.per_block - cycles.overlap
    )
    digest_bits = max(variant.digest_bits for variant in spec.variants)
    interfaces = tuple(
        FifoInterface(lane, algorithm, digest_bits, rst, slack, core.buffers_input)
        for lane in core.lanes
    )
    inputs, outputs = _numbered_ports(interfaces)
    return _clocked(spec, "hash_fifo", [core, *interfaces], inputs | {"rst": rst}, outputs)


def _has_own_fifo_ports(spec: CoreSpec) -> bool:
    """Such a core is measured bare, in the scope `core` as in the scope `fifo`."""
    return spec.user is not None and spec.user.manifest.interface in (Interface.FIFO, Interface.LWC)


def _numbered_ports(parts: Sequence[Any]) -> tuple[dict[str, Signal], dict[str, Signal]]:
    inputs: dict[str, Signal] = {}
    outputs: dict[str, Signal] = {}
    for number, part in enumerate(parts):
        inputs |= {f"{name}_{number}": port for name, port in part.inputs().items()}
        outputs |= {f"{name}_{number}": port for name, port in part.outputs().items()}
    return inputs, outputs


def _clocked(
    spec: CoreSpec,
    name: str,
    parts: list[Any],
    inputs: dict[str, Signal],
    outputs: dict[str, Signal],
) -> Design:
    top = Module()
    # There is no global reset: `init` restarts all that needs it.
    domain = ClockDomain("sys", reset_less=True)
    top.clock_domains += domain
    top.submodules += parts
    design = emit(top, name, {"clk": domain.clk} | inputs, outputs)
    if spec.user:
        return replace(design, files=design.files | {spec.user.hdl.file_name: spec.user.hdl.text})
    return design
