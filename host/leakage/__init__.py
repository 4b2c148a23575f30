"""The fixed-against-random t-test, on a simulated core, on a board, or on a file of traces.

`from host.leakage import Request, assess, assess_board, assess_file`
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from host.leakage.assessment import Assessment
from host.leakage.request import Request

if TYPE_CHECKING:
    from host.leakage.captured import assess_board, assess_file
    from host.leakage.oscilloscope import load_capture
    from host.leakage.simulated import assess

__all__ = ["Assessment", "Request", "assess", "assess_board", "assess_file", "load_capture"]

_MODULES = {
    "assess": "simulated",
    "assess_board": "captured",
    "assess_file": "captured",
    "load_capture": "oscilloscope",
}


def __getattr__(name: str) -> Any:
    """The tests bring NumPy, which reading the store need not wait for."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
