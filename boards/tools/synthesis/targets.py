"""Every synthesis target, by name."""

from pathlib import Path

from boards.tools.synthesis import cell_libraries
from boards.tools.synthesis.asic import Asic
from boards.tools.synthesis.ecp5_cells import ECP5_CELLS
from boards.tools.synthesis.fpga import MappedFpga
from boards.tools.synthesis.job import Settings
from boards.tools.synthesis.layout import AsicLayout
from boards.tools.synthesis.routed import RoutedFpga
from boards.tools.synthesis.shell import PortRegister
from boards.tools.synthesis.target import SynthesisTarget
from boards.tools.synthesis.vendor import Ise, Quartus, Vivado
from protocol.errors import InputError

# LUTs in each of Xilinx's distributed RAMs, by the size of the family's LUT.
XILINX_LUT4_RAMS = {
    **{"RAM16X1S": 1, "RAM32X1S": 2, "RAM64X1S": 4, "RAM128X1S": 8},
    **{"RAM16X1D": 2, "RAM32X1D": 4, "RAM64X1D": 8},
}
XILINX_LUT6_RAMS = {
    **{"RAM32X1S": 1, "RAM64X1S": 1, "RAM128X1S": 2, "RAM256X1S": 4},
    **{"RAM32X1D": 2, "RAM64X1D": 2, "RAM128X1D": 4, "RAM32M": 4, "RAM64M": 4},
}

OSU018 = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
# The library gives its latch an area of 0. This is the size in its LEF file.
OSU018_MISSING_AREAS = {"LATCH": 56}
OSU018_HINT = "Run `sudo apt install qflow-tech-osu018`, or give your own with --liberty."

# Yosys ties the unused carry input of a chain's first cell to a constant. nextpnr wants it open.
NEXUS_OPEN_CARRY = """\
module CCU2(input A0, B0, C0, D0, A1, B1, C1, D1, CIN, output S0, S1, COUT);
    parameter INIT0 = "", INIT1 = "", INJECT = "";
    CCU2 #(.INIT0(INIT0), .INIT1(INIT1), .INJECT(INJECT)) _TECHMAP_REPLACE_ (
        .A0(A0), .B0(B0), .C0(C0), .D0(D0), .A1(A1), .B1(B1), .C1(C1), .D1(D1),
        .S0(S0), .S1(S1), .COUT(COUT));
endmodule
"""


def _xilinx(family: str, summary: str, rams: dict[str, int]) -> MappedFpga:
    return MappedFpga(
        name=family,
        summary=summary,
        defaults=Settings(strategy="thorough"),
        # With wide LUTs, ABC spends area on speed that nothing here measures: twice the LUTs for
        # SHA-256 on Spartan-3.
        command=f"synth_xilinx -family {family} -flatten -nowidelut -noiopad -noclkbuf",
        wide_luts=".*" if rams is XILINX_LUT6_RAMS else None,
        models=cell_libraries.XILINX,
        ram_label="map_memory",
        luts={"LUT[1-6]": 1, "INV": 1, "SRL*": 1, **rams},
        ffs={"FD*": 1, "LD*": 1},
        brams={"RAMB*": 1},
        dsps={"DSP48*": 1, "MULT18X18*": 1},
    )


_TARGETS: list[SynthesisTarget] = [
    RoutedFpga(
        name="ecp5",
        summary="Lattice ECP5, speed grade 8",
        defaults=Settings(device="LFE5U-85F", clock_mhz=200, strategy="static", seed=1),
        command="synth_lattice -family ecp5 -nowidelut -latches warn",
        models=cell_libraries.ECP5,
        ram_label="map_ram",
        luts={"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 4},
        ffs={"TRELLIS_FF": 1},
        brams={"DP16KD": 1, "PDPW16KD": 1},
        dsps={"MULT18X18D": 1},
        own_cells=ECP5_CELLS,
        nextpnr="nextpnr-ecp5",
        # The 12F is left out: nextpnr gives it all the LUTs of the 25F, whose die it shares.
        devices={
            "LFE5U-25F": "--25k --package CABGA381 --speed 8",
            "LFE5U-45F": "--45k --package CABGA554 --speed 8",
            "LFE5U-85F": "--85k --package CABGA756 --speed 8",
        },
        lut_resource="TRELLIS_COMB",
        ff_resource="TRELLIS_FF",
        slice_pattern=r"X\d+/Y\d+/SLICE[A-D]",
        register=PortRegister(
            "TRELLIS_FF",
            "CLK",
            "DI",
            {"LSR": "0"},
            # In Yosys's JSON, a space after it tells the text "1" from the bit.
            {"GSR": "DISABLED", "CEMUX": "1 ", "CLKMUX": "CLK", "LSRMUX": "LSR"},
        ),
        out_of_context="--out-of-context",
    ),
    RoutedFpga(
        name="ice40",
        summary="Lattice iCE40 HX; its LUTs are logic cells, which a lone register takes too",
        defaults=Settings(device="iCE40HX8K", clock_mhz=200, strategy="heap", seed=1),
        command="synth_ice40 -latches warn",
        models=cell_libraries.ICE40,
        ram_label="map_ram",
        # Yosys shuffles a RAM's contents with XORs, so unused bits would spread their x.
        before_rams=[
            "memory_libmap -lib +/ice40/brams.txt",
            "setundef -zero -params t:$__ICE40_RAM4K_",
        ],
        # The HX parts have no multipliers.
        dsp_off="",
        luts={"SB_LUT4": 1},
        ffs={"SB_DFF*": 1},
        brams={"SB_RAM40_4K*": 1},
        dsps={},
        nextpnr="nextpnr-ice40",
        devices={"iCE40HX1K": "--hx1k --package tq144", "iCE40HX8K": "--hx8k --package ct256"},
        lut_resource="ICESTORM_LC",
        ff_resource="ICESTORM_LC",
        # The family has no slices. Its logic cell, a LUT and a register, stands in.
        slice_pattern=r"X\d+/Y\d+/lc\d",
        register=PortRegister("SB_DFF", "C", "D"),
        clock_pin=True,
    ),
    RoutedFpga(
        name="nexus",
        summary="Lattice CrossLink-NX, speed grade 9",
        defaults=Settings(device="LIFCL-40", clock_mhz=200, strategy="heap", seed=1),
        command="synth_lattice -family lifcl -nowidelut -latches warn -noiopad",
        models=cell_libraries.NEXUS,
        ram_label="map_ram",
        luts={"LUT4": 1, "INV": 1, "CCU2": 2, "DPR16X4": 4},
        ffs={"FD1P3*": 1},
        brams={"*DP16K": 1, "PDPSC16K": 1, "SP16K": 1},
        dsps={"MULT*": 1},
        nextpnr="nextpnr-nexus",
        devices={"LIFCL-17": "--device LIFCL-17-9BG256C", "LIFCL-40": "--device LIFCL-40-9BG400C"},
        lut_resource="OXIDE_COMB",
        ff_resource="OXIDE_FF",
        slice_pattern=r"X\d+/Y\d+/SLICE[A-D]",
        register=PortRegister("FD1P3IX", "CK", "D", parameters={"GSR": "DISABLED"}),
        repairs=["techmap -max_iter 1 -map open_carry.v t:VLO t:VHI %u %co2:+[Z,CIN] t:CCU2 %i"],
        repair_files={"open_carry.v": NEXUS_OPEN_CARRY},
    ),
    _xilinx("xc5v", "Xilinx Virtex-5, the crypto FPGA of SASEBO-GII", XILINX_LUT6_RAMS),
    _xilinx("xc7", "Xilinx 7 series", XILINX_LUT6_RAMS),
    _xilinx("xc6s", "Xilinx Spartan-6", XILINX_LUT6_RAMS),
    _xilinx("xc3s", "Xilinx Spartan-3", XILINX_LUT4_RAMS),
    MappedFpga(
        name="cyclonev",
        summary="Intel Cyclone V; its LUTs are ALUTs",
        defaults=Settings(strategy="thorough"),
        command="synth_intel_alm -family cyclonev -noiopad -noclkbuf",
        wide_luts=".*",
        models=cell_libraries.INTEL,
        ram_label="map_bram",
        luts={"MISTRAL_ALUT*": 1, "MISTRAL_NOT": 1, "MISTRAL_MLAB": 1},
        ffs={"MISTRAL_FF": 1},
        brams={"MISTRAL_M10K": 1},
        dsps={"MISTRAL_MUL*": 1},
    ),
    Asic(
        name="asic180",
        summary="OSU 0.18 um standard cells",
        defaults=Settings(strategy="brent-kung"),
        library=OSU018,
        missing_areas=OSU018_MISSING_AREAS,
        install_hint=OSU018_HINT,
    ),
    AsicLayout(
        name="asic180-layout",
        summary="OSU 0.18 um standard cells, placed and routed by OpenROAD",
        defaults=Settings(strategy="global"),
        library=OSU018,
        missing_areas=OSU018_MISSING_AREAS,
        install_hint=OSU018_HINT,
    ),
    Vivado(
        name="vivado",
        wide_luts=".*",
        summary="AMD Vivado (this flow has never been run)",
        defaults=Settings(device="xc7a100tcsg324-3", clock_mhz=200, strategy="default"),
    ),
    Ise(
        name="ise",
        wide_luts=".*",
        summary="Xilinx ISE (this flow has never been run)",
        defaults=Settings(device="xc5vlx30-3-ff324", clock_mhz=200, strategy="speed", seed=1),
    ),
    Quartus(
        name="quartus",
        # All but Cyclone up to IV, Cyclone 10 LP and MAX.
        wide_luts=r"(?!EP\dC|EPM|5M|10M|10CL)",
        summary="Intel Quartus Prime Lite or Standard (this flow has never been run)",
        defaults=Settings(device="5CEBA7F23C7", clock_mhz=200, strategy="balanced", seed=1),
    ),
]
TARGETS = {target.name: target for target in _TARGETS}


def find_target(name: str) -> SynthesisTarget:
    try:
        return TARGETS[name.strip().lower()]
    except KeyError:
        raise InputError(f"Unknown target {name!r}. The targets: {', '.join(TARGETS)}.") from None
