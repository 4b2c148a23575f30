"""What every measurement is given besides its cores and its request."""

from collections.abc import Callable
from dataclasses import dataclass

from host.results.store import Run

# Given the share that is done, or `None` while that is unknown, and what is going on.
OnProgress = Callable[[float | None, str], object]


@dataclass(frozen=True)
class Context:
    """run  : Where each result is stored as soon as it is known.
    port : In place of the port that a stored request names.
    """

    run: Run | None = None
    progress: OnProgress = lambda share, doing: None
    port: str | None = None
