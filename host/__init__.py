"""The Checker: `from host import Checker`."""

import sys
from importlib import import_module
from typing import Any

from boards.simulation.board import Simulation
from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from host.checker import Checker
from host.measurement import Cycles, Measurement
from protocol.errors import BoardError, CheckerError, InputError, ToolError, WrongDigestError
from protocol.link import Link

__all__ = [
    "BoardError",
    "Checker",
    "CheckerError",
    "Cycles",
    "InputError",
    "Keying",
    "Link",
    "Measurement",
    "Message",
    "Simulation",
    "ToolError",
    "WrongDigestError",
]


def __getattr__(name: str) -> Any:
    """`show` and `dataframe` bring all of reporting, which a command need not wait for."""
    if name not in ("show", "dataframe"):
        raise AttributeError(name)
    return getattr(import_module("host.notebook"), name)


# Only in a notebook's kernel, since a terminal could show no table.
if "ipykernel" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    import_module("host.notebook").register(_shell)
