"""What a user may tell `new-core`."""

from typing import NamedTuple

SECONDS = 60


class Wishes(NamedTuple):
    """What is given is not guessed. `algorithm` is a name, or the path of a Python file."""

    top: str | None = None
    algorithm: str | None = None
    interface: str | None = None
    seconds: float = SECONDS
