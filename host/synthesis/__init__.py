"""Area, Fmax and throughput of cores: `from host.synthesis import Request, synthesise`."""

from boards.synthesis.job import CancelledError, Settings, Status
from host.synthesis.designs import is_current
from host.synthesis.request import Request
from host.synthesis.result import Synthesis
from host.synthesis.shipped import shipped_results
from host.synthesis.sweep import Progress, repeat, synthesise

__all__ = [
    "CancelledError",
    "Progress",
    "Request",
    "Settings",
    "Status",
    "Synthesis",
    "is_current",
    "repeat",
    "shipped_results",
    "synthesise",
]
