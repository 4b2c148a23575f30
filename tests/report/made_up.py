"""Made-up results, so that reports can be tested without building a core."""

from host import Cycles, Link, Measurement
from host.measurement import Setup
from host.metrics import LatencyTerms
from host.studies import IMIX, Findings, Profile, Traffic
from host.studies.rows import DesignOrigin
from host.synthesis import Synthesis

LENGTHS = (128, 256, 384, 512, 1024)


def findings(
    core, i_core=65, lengths=LENGTHS, design="", board="sim", link="classic", path="", pads=False
):
    """A core with 512-bit blocks. `design` names its sources, and `path` its manifest."""
    source = "simulated" if board == "sim" else "board"
    revision = design or core
    algorithm = core.partition(":")[0]
    setup = Setup(core, algorithm, Link(link), f"{link} {revision}", board, 24_000_000, source)

    def measured(bits):
        blocks = (bits + 64) // 512 + 1
        cycles = Cycles(blocks * (96 + i_core) + 48, blocks * i_core, blocks * 96, 48)
        return Measurement(setup, bits, 512 * blocks, bytes(32), cycles, 256)

    profile = Profile(
        512, LatencyTerms(96, i_core, 0, 48), 96 + i_core, 144 + i_core, measured(1024).cycles
    )
    traffic = Traffic(IMIX, 2723, 3029, 616 + 6 * i_core, 6 * i_core)
    request = {"core": path or core, "link": link, "port": "sim"}
    origin = DesignOrigin(revision, pads, "fifo" if link == "ports" else "link")
    latencies = {n: measured(n) for n in lengths}
    return Findings(request, setup, profile, latencies, {IMIX: traffic}, origin=origin)


def synthesis(core, design="", scope="link", link="classic", **figures):
    revision = design or core
    usual = {
        **{"target": "ecp5", "method": "routed", "luts": 2000, "ffs": 1000, "fmax_mhz": 100.0},
        "area_unit": "slice" if "slices" in figures else "LUT",
        "design_hash": f"{link if scope == 'link' else scope} {revision}",
    }
    return Synthesis(
        core=core,
        scope=scope,
        link=link if scope == "link" else None,
        revision=revision,
        streams=1,
        block_bits=512,
        cycles_per_block=161,
        single_cycles_per_block=161,
        **usual | figures,
    )


def add_synthesis(run, core, path="", **choices):
    run.add("synthesis", {"core": path or core}, [synthesis(core, **choices).to_json()])


def add_sweep(run, measurements):
    """That many measurements, over ten cores."""
    for number in range(10):
        findings(f"core{number}:basic", 10 + 9 * number, range(measurements // 10)).save(run)
