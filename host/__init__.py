"""The Checker: `from host import Checker`."""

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
