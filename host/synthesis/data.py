"""The figures that come with the package. `python -m benchmarks.synthesis` makes them."""

import json
from functools import cache
from pathlib import Path

from host.synthesis.result import Synthesis

SHIPPED_FILE = Path(__file__).parent.parent / "data" / "synthesis.json"


@cache
def shipped() -> list[Synthesis]:
    """Results like any others, less their critical paths and folders."""
    entries = json.loads(SHIPPED_FILE.read_text(encoding="utf-8"))
    return [Synthesis.from_json(entry) for entry in entries]
