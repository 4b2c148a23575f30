"""Area, Fmax and throughput of cores: `from host.synthesis import Request, synthesise`."""

from boards.tools.synthesis.job import CancelledError, Settings, Status
from host.synthesis.data import shipped
from host.synthesis.request import Request
from host.synthesis.result import Synthesis
from host.synthesis.sweep import SynthesisProgress, synthesise

__all__ = [
    "CancelledError",
    "SynthesisProgress",
    "Request",
    "Settings",
    "Status",
    "Synthesis",
    "shipped",
    "synthesise",
]
