"""The figures that come with the package. `benchmarks/synthesis.py` makes them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

SHIPPED_FILE = Path(__file__).parent.parent / "data" / "synthesis.json"


@cache
def shipped_results() -> list[dict[str, Any]]:
    """As `checker synth --json` shows them, less their critical paths and folders.

    A figure belongs to the Verilog that it was made from: ask `is_current` before relying on it.
    """
    results: list[dict[str, Any]] = json.loads(SHIPPED_FILE.read_text(encoding="utf-8"))
    return results
