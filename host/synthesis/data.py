"""The figures that come with the package. `python -m benchmarks.synthesis` makes them."""

from functools import cache
from pathlib import Path

import msgspec

from host.synthesis.result import Synthesis

SHIPPED_FILE = Path(__file__).parent.parent / "data" / "synthesis.json"


@cache
def shipped() -> list[Synthesis]:
    """Results like any others, less their critical paths and folders."""
    return msgspec.json.decode(SHIPPED_FILE.read_bytes(), type=list[Synthesis])
