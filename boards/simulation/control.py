"""The control SoC as the simulated board has it."""

import re

from litex.build.generic_platform import GenericPlatform
from litex.gen.fhdl.verilog import convert
from migen import ClockDomain, Signal

from control_fpga.fifo_phy import FifoPhy
from control_fpga.soc import ControlSoC
from crypto_fpga.verilog import Design
from protocol.commands import Feature
from protocol.ftdi import FifoTiming
from protocol.link import WIRES


def control_design(clock_hz: int, timing: FifoTiming, counter_bits: int) -> Design:
    """Module `control_fpga`, with the link, the FIFO pins and `tick` as ports."""
    platform = GenericPlatform("simulated", [], name="sim")
    phy = FifoPhy(clock_hz, timing)
    features = Feature.BUSY_WIRE | Feature.SIMULATED
    soc = ControlSoC(platform, clock_hz, phy, "sim", features, counter_bits=counter_bits)
    soc.cd_sys = domain = ClockDomain("sys", reset_less=True)
    master = soc.master

    inputs = {name: getattr(phy, name) for name in ("rxf_n", "txe_n", "data_i")}
    outputs = {name: getattr(phy, name) for name in ("rd_n", "wr", "data_o", "data_oe")}
    outputs |= {"tick": master.tick, "trigger": master.trigger}
    for wire in WIRES:
        (outputs if wire.to_core else inputs)[wire.name] = getattr(master.pins, wire.name)
    ports = {
        name: Signal(len(inner), name_override=name) for name, inner in (inputs | outputs).items()
    }
    # A port has no initial value, so the registers stay behind wires.
    soc.comb += [inner.eq(ports[name]) for name, inner in inputs.items()]
    soc.comb += [ports[name].eq(inner) for name, inner in outputs.items()]
    domain.clk.name_override = "clk"

    soc.finalize()
    text = convert(soc, {domain.clk, *ports.values()}, "control_fpga", platform).main_source
    # The comments hold the date, which would defeat the cache.
    text = re.sub(r"(?m)^//.*\n", "", text)
    return Design(
        "control_fpga",
        {"control_fpga.v": text},
        inputs={"clk": 1} | {name: len(ports[name]) for name in inputs},
        outputs={name: len(ports[name]) for name in outputs},
    )
