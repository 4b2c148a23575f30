"""Mapping to an FPGA family with Yosys."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from boards.tools.synthesis.check import CheckedNetlist, checked_netlist
from boards.tools.synthesis.job import Job, Limits, Outcome
from boards.tools.synthesis.target import SynthesisTarget
from boards.tools.synthesis.yosys import KEEP_NO_HIERARCHY, CellLibrary, Netlist, run_yosys
from crypto_fpga.gateware.verilog import OWN_MODULES

# Yosys weighs a block RAM against logic, and would leave a small table in LUTs. An architecture
# that asks for block RAM gets it for each memory of 32 words or more whose reads are clocked.
PREFER_BLOCK_RAM = [
    f'setattr -set ram_style "block" t:$mem_v2 r:SIZE>=32 %i r:RD_PORTS={ports} %i '
    f"r:RD_CLK_ENABLE>={2**ports - 1} %i"
    for ports in (1, 2)
]

# Yosys's commands before mapping, by strategy. ABC's last pass saves a few LUTs, but it can run for
# many minutes on deep sums and XORs.
MAPPERS = {"thorough": [], "quick": ["scratchpad -set abc9.nomfs 1"]}


@dataclass(frozen=True, kw_only=True)
class MappedFpga(SynthesisTarget):
    """A family that Yosys maps to, which gives area and no Fmax.

    command   : Yosys's script for the family.
    models    : What its cells do.
    ram_label : The label in that script at which memories are mapped, after `before_rams`.
    dsp_off, dsp_on : Its options for either.
    luts, ffs, brams, dsps : Patterns of cell types, and how many of the resource each takes.
    repairs   : Yosys commands that make its netlist acceptable to the next tool, and their files.
    own_cells : The family's cells for our `OWN_MODULES`, where Yosys would not find them.
    """

    command: str
    models: CellLibrary
    ram_label: str
    before_rams: Sequence[str] = ()
    dsp_off: str = "-nodsp"
    dsp_on: str = ""
    luts: Mapping[str, int]
    ffs: Mapping[str, int]
    brams: Mapping[str, int]
    dsps: Mapping[str, int]
    repairs: Sequence[str] = ()
    repair_files: Mapping[str, str] = field(default_factory=dict)
    own_cells: Mapping[str, str] = field(default_factory=dict)

    method = "mapped"

    @property
    def strategy_names(self) -> Collection[str]:
        return MAPPERS

    def stages(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        yield self._count(self._checked(job, limits), job)

    def _checked(self, job: Job, limits: Limits) -> CheckedNetlist:
        return checked_netlist(job, limits, self.models, partial(self._map, limits))

    def _map(self, limits: Limits, job: Job, reader: str) -> Netlist:
        synth = f"{self.command} -top {job.design.top} {self.dsp_on if job.dsp else self.dsp_off}"
        # The script's last part only renames cells, which is slow and hides the designer's names.
        if job.block_ram:
            label = self.ram_label
            rams = [*PREFER_BLOCK_RAM, *self.before_rams]
            commands = [f"{synth} -run :{label}", *rams, f"{synth} -run {label}:check"]
        else:
            commands = [f"{synth} -nobram -run :check"]
        mapper = MAPPERS.get(str(job.settings.strategy), [])
        # A register named after its output makes the critical path readable.
        rename = "rename -wire -suffix _reg " + " ".join(f"t:{cell}" for cell in self.ffs)
        commands = [*mapper, *commands, *self.repairs, rename, *KEEP_NO_HIERARCHY, "flatten"]
        files = dict(self.repair_files)
        source = "".join(job.design.files.values())
        # By its text, since a user's module may have the same name.
        if used := [name for name in self.own_cells if OWN_MODULES[name] in source]:
            files["own_cells.v"] = "".join(self.own_cells[name] for name in used)
            commands.insert(0, "techmap -map own_cells.v " + " ".join(f"t:{name}" for name in used))
        return run_yosys(job.design, reader, commands, limits, files)

    def _count(self, checked: CheckedNetlist, job: Job) -> Outcome:
        netlist = checked.netlist
        return replace(
            checked.outcome(job),
            luts=netlist.count(self.luts),
            ffs=netlist.count(self.ffs),
            brams=netlist.count(self.brams),
            dsps=netlist.count(self.dsps),
        )
