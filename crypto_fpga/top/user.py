"""A user's core by itself, and the same in the one shape that the port bench drives."""

from dataclasses import replace

from migen import Signal

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.wrappers import word_ports
from crypto_fpga.gateware.signal_names import stable_names
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.top.module import clocked, numbered_ports

_WIDEST_PROBED_INPUT = 64


@stable_names()
def bare_design(spec: CoreSpec) -> Design:
    """Module `hash_user`: the user's top with its constants tied, and a port for each role."""
    assert spec.user
    core = UserModule(spec.user)
    return clocked(spec, "hash_user", [core], core.inputs, core.outputs)


@stable_names()
def user_ports_design(spec: CoreSpec, bare: Design | None = None, probed: bool = False) -> Design:
    """Module `hash_ports`: `WordPorts` around the core, or around a netlist of `bare_design`.

    The inputs `harsh_chance` and `harsh_seed` are those of `Harshness`. If `probed`, the outputs
    `probe_ROLE` show what the interface's rules are about.
    """
    assert spec.user
    harsh = Harshness()
    ports = word_ports(spec.user, bare, harsh)
    inputs, outputs = numbered_ports([ports])
    inputs |= {"rst": ports.rst} | harsh.inputs()
    outputs |= {"busy": ports.busy}
    shown = ports.user.port | ports.watched if probed else {}
    for role, signal in shown.items():
        if role in ports.user.outputs or len(signal) <= _WIDEST_PROBED_INPUT:
            outputs[f"probe_{role}"] = probe = Signal(len(signal))
            ports.comb += probe.eq(signal)
    design = clocked(spec, "hash_ports", [ports, harsh], inputs, outputs)
    if bare is None:
        return design
    return replace(design, files={"hash_ports.v": design.files["hash_ports.v"]} | bare.files)
