"""Making LiteX's output the same from run to run."""

import re


def without_comments(verilog: str) -> str:
    """The comments hold the date, which would defeat the cache, and text that is not ASCII."""
    return re.sub(r"(?ms)^//.*?\n|^/\*.*?\*/\n", "", verilog)
