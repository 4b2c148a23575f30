"""Proving that the netlist which the figures come from is the design that was verified.

Verilator verified the source, but a synthesiser may read it otherwise, and a chip loses what the
source says about power-up.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from boards.tools.cache import cached_value, source_hash
from boards.tools.run import ToolFailedError
from boards.tools.synthesis.job import Check, Clocking, Job, Limits, Outcome
from boards.tools.synthesis.step import yowasp
from boards.tools.synthesis.yosys import CellLibrary, Netlist, readers
from protocol.errors import ToolError

MAX_WARNINGS = 6
# Where a flow that drops power-up values lists the registers that had one.
POWER_UP_LIST = "power_up.txt"

# What a warning of Yosys's usually means for the source. Others are quoted after these.
_CONSTRUCTS = {
    r"Identifier `\S*\.\S*' is implicitly declared": "a hierarchical name",
    r"conflicting drivers|[Dd]river-driver conflict|multiple.* driv|driv.* multiple": (
        "a signal that is driven from two places"
    ),
    r"translate_off": "code that a comment hides from synthesis",
    r"full_case|parallel_case": "a comment that changes a case statement for synthesis",
    r"has no driver|implicitly declared": "a signal that nothing drives",
    r"out of bounds|out of range": "an index that is out of range",
    r"tri-state": "a tri-state signal",
    r"logic loop": "a loop of logic",
}
_HARMLESS = r"Replacing memory|ABC:|multi-output cells|Resizing cell port|experimental|/share/"
_SILENT_CAUSES = (
    "Yosys gave no warning. Look for code under `ifdef SYNTHESIS or translate_off, an incomplete "
    "sensitivity list, a race between blocking assignments or clocks, a value x that is used, and "
    "a register that no reset sets."
)


# Maps a job, with the reader of the given name.
Mapper = Callable[[Job, str], Netlist]


class WrongNetlistError(ToolError):
    """The netlist does not do what its source does."""


@dataclass(frozen=True)
class CheckedNetlist:
    """A netlist, the Yosys command that read its source, and what the check found."""

    netlist: Netlist
    reader: str
    check: Check
    clocking: dict[Clocking, str]

    def outcome(self, job: Job) -> Outcome:
        """All but the counts, which each target makes in its own way."""
        return Outcome(
            netlist_check=self.check.value,
            reader=self.reader,
            cells=self.netlist.cells,
            settings=job.settings,
            tools={"yosys": yowasp("yosys").version},
            folder=str(self.netlist.folder),
        )


def checked_netlist(
    job: Job, limits: Limits, library: CellLibrary, mapper: Mapper
) -> CheckedNetlist:
    """Map with each of Yosys's readers in turn, until a netlist passes the job's recordings."""
    failures: dict[str, ToolError] = {}
    for reader in readers(job.design):
        try:
            return _with_reader(job, limits, library, mapper, reader)
        except (ToolFailedError, WrongNetlistError) as error:
            failures[reader] = error
    # A wrong netlist says more about the source than that a reader could not take it.
    (_, first), (second_reader, second) = sorted(
        failures.items(), key=lambda each: not isinstance(each[1], WrongNetlistError)
    )
    other = "" if isinstance(second, WrongNetlistError) else f" {second}"
    raise ToolError(f"{first}\nYosys's other reader, {second_reader}, does no better.{other}")


def _with_reader(
    job: Job,
    limits: Limits,
    library: CellLibrary,
    mapper: Mapper,
    reader: str,
) -> CheckedNetlist:
    from boards.tools.synthesis.gates.flat import NoModelError

    netlist = mapper(job, reader)
    try:
        fault, clocking = _examine(netlist, job, library, limits)
    except NoModelError:
        if not (job.block_ram or job.dsp):
            raise
        soft = _with_reader(
            replace(job, block_ram=False, dsp=False), limits, library, mapper, reader
        )
        return replace(soft, netlist=netlist, check=Check.SOFT if job.recordings else soft.check)
    if fault:
        raise WrongNetlistError(
            f"The source passes its vectors, but its netlist does not: {fault}. So there is no "
            f"figure.\n{_likely_causes(netlist)}\nThe log is {netlist.folder / 'yosys.log'}."
        )
    if Clocking.LOOP in clocking:
        # The latch's own name is gone from the netlist.
        latches = re.findall(r"Latch inferred for signal `(.*?)'", netlist.log)
        if latches:
            clocking[Clocking.LOOP] = f"`{latches[0]}`".replace("\\", "")
    return CheckedNetlist(
        netlist, reader, Check.PASSED if job.recordings else Check.NOT_RUN, clocking
    )


def _examine(
    netlist: Netlist, job: Job, library: CellLibrary, limits: Limits
) -> tuple[str | None, dict[Clocking, str]]:
    """What is wrong with the netlist, if anything, and how it is clocked."""

    def examine() -> tuple[str | None, dict[Clocking, str]]:
        from boards.tools.synthesis.gates.clocking import find_clocking
        from boards.tools.synthesis.gates.flat import TwoDriversError, behind_adapter, flatten
        from boards.tools.synthesis.gates.replay import DifferenceError, Replay
        from boards.tools.synthesis.gates.simulator import UnsteadyError

        clocking: dict[Clocking, str] = {}
        try:
            design = flatten(netlist.module, library, limits)
            clocking = find_clocking(design, netlist.module)
            if job.adapter:
                design = behind_adapter(design, netlist.module, netlist.top, job.adapter, limits)
            if job.recordings:
                Replay(design).run(job.recordings, limits)
        except (DifferenceError, TwoDriversError, UnsteadyError) as error:
            return str(error).removesuffix("."), clocking
        return None, clocking

    recordings = [each.content_hash for each in job.recordings]
    simulator = source_hash("boards.tools.synthesis.gates")
    key = (netlist.folder.name, library, recordings, job.adapter, simulator)
    return cached_value("netlist-check", key, examine)


def _likely_causes(netlist: Netlist) -> str:
    found = re.findall(r"(?im)^.*\bwarning: .*", netlist.log)
    warnings = [line for line in dict.fromkeys(found) if not re.search(_HARMLESS, line)]
    causes = []
    for pattern, construct in _CONSTRUCTS.items():
        if telling := [line for line in warnings if re.search(pattern, line)]:
            causes.append(f"{construct}: {telling[0]}")
            warnings = [line for line in warnings if line not in telling]
    listed = netlist.folder / POWER_UP_LIST
    names = listed.read_text().split() if listed.exists() else []
    if names := [name.partition("/")[2] for name in names if "$" not in name]:
        # The design's own registers come before those of the interface around it.
        shown = ", ".join(sorted(names, key=lambda name: "." not in name)[:MAX_WARNINGS])
        causes.append(f"an initial value that no reset sets, since a chip has none: {shown}")
    lines = [*(f"Likely cause: {cause}" for cause in causes), *warnings][:MAX_WARNINGS]
    return "\n".join(f"  {line}" for line in lines or [_SILENT_CAUSES])
