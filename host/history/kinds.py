"""Every kind of measurement, in the order of a report. No other shared code names one."""

from typing import Any

from host.attack.stored import ATTACK
from host.comparing.stored import COMPARISON
from host.leakage.stored import LEAKAGE
from host.results.entry import Entry
from host.results.kind import Kind
from host.studies.stored import LATENCY, PROFILE, THROUGHPUT
from host.studies.workloads.stored import WORKLOAD
from host.synthesis.energy_stored import ENERGY
from host.synthesis.stored import SYNTHESIS

KINDS: list[Kind[Any]] = [
    COMPARISON,
    PROFILE,
    LATENCY,
    THROUGHPUT,
    SYNTHESIS,
    WORKLOAD,
    ENERGY,
    LEAKAGE,
    ATTACK,
]

_BY_RESULT = {kind.result: kind for kind in KINDS}


def kind_of(entry: Entry[Any]) -> Kind[Any]:
    return _BY_RESULT[type(entry.result)]
