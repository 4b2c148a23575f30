"""The scope `link`: the whole crypto FPGA."""

from dataclasses import replace

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.wrappers import on_link
from crypto_fpga.gateware.masks import find_masks
from crypto_fpga.gateware.signal_names import stable_names
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.interfaces.beat_link import BeatLink
from crypto_fpga.interfaces.descriptor import ROM_MODULE, DescriptorResponder, descriptor_rom
from crypto_fpga.interfaces.link import LinkInterface
from crypto_fpga.top.module import clocked
from protocol.descriptor import DESIGN_HASH_BYTES, Descriptor
from protocol.link import WIRES, Link


@stable_names()
def link_design(spec: CoreSpec, link: Link = Link.CLASSIC, probed: bool = False) -> Design:
    """The whole crypto FPGA: module `crypto_fpga`, with `clk` and the link's wires as ports.

    If `probed`, a user's core shows its roles as outputs `probe_ROLE`, and its own ports as
    `pin_probe_N`, in the order of `UserCore.pins`. The inputs `stall_input` and `stall_output` then
    hold words back from a core that takes words, which also shows its `watched` signals as roles.
    Its master has the inputs of `Harshness`.
    """
    probes, stalls = {}, {}
    if spec.user:
        harsh = Harshness() if probed else None
        interface, core, ports = on_link(spec.user, link, harsh)
        if probed:
            watched = ports.watched if ports else {}
            probes = {f"probe_{role}": port for role, port in (core.port | watched).items()}
            probes |= {f"pin_probe_{number}": pin for number, pin in enumerate(core.pins.values())}
        if harsh and ports:
            interface.submodules += harsh
            stalls = {name: getattr(interface, name) for name in ("stall_input", "stall_output")}
            stalls |= harsh.inputs()
    else:
        built, is_eager = spec.architecture.build(), spec.architecture.overlaps_link
        if built.buffers_input or is_eager:
            interface = BeatLink(built, spec.algorithm, link, spec.variants, is_eager)
        else:
            interface = LinkInterface(built, spec.algorithm, link, spec.variants)
    if masks := find_masks(interface):
        masks.seed_from(interface.pins)
    responder = DescriptorResponder(interface.pins, is_fast=isinstance(interface, BeatLink))
    inputs, outputs = (
        {wire.name: getattr(responder.pins, wire.name) for wire in WIRES if wire.to_core == inward}
        for inward in (True, False)
    )
    design = clocked(spec, "crypto_fpga", [interface, responder], inputs | stalls, outputs | probes)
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
    files = {name: text for name, text in design.files.items() if name != f"{ROM_MODULE}.v"}
    return replace(design, files=files).content_hash[: 2 * DESIGN_HASH_BYTES]
