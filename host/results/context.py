"""What every measurement is given besides its cores and its request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from host.results.entry import Selection
from host.results.store import Run

# Given the share that is done, or `None` while that is unknown, and what is going on.
OnProgress = Callable[[float | None, str], object]


def silent(share: float | None, doing: str) -> None:
    """The `OnProgress` of a caller that does not ask."""


@dataclass(frozen=True)
class RunContext:
    """The same for a new measurement and for a repeated one.

    run       : Where each result is stored as soon as it is known.
    place     : A port or a `Rig`. For a repeat, in place of the stored one.
    jobs      : Workers at once on this machine; by default one a processor.
    scheduler : The address of a Dask cluster to use instead.
    known     : Stored results, which need not be measured again.
    """

    run: Run | None = None
    progress: OnProgress = silent
    place: Any = None
    jobs: int | None = None
    scheduler: str | None = None
    known: Selection | None = None
