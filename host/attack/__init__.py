"""Correlation power analysis of a keyed hash: on a simulated core, a board, or a file of traces.

`from host.attack import AttackRequest, attack, attack_board, attack_file`
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from host.attack.request import AttackRequest
from host.attack.result import Recovery

if TYPE_CHECKING:
    from host.attack.recovering import attack, attack_board, attack_file

__all__ = ["AttackRequest", "Recovery", "attack", "attack_board", "attack_file"]


def __getattr__(name: str) -> Any:
    """The attacks bring NumPy, which reading the store need not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.recovering"), name)
