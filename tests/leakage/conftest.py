import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STREAM = """
interface = "axis"
top = "shared_stream"
byte_order = "big"
[parameters]
FLAW = "{flaw}"
[masks]
input_shares = ["shares[95:64]", "shares[63:32]", "shares[31:0]"]
output_shares = ["out[95:64]", "out[63:32]", "out[31:0]"]
random = ["r0", "r1"]
"""
PLAIN = """
interface = "axis"
top = "plain_stream"
byte_order = "big"
"""
LWC = """
interface = "lwc"
top = "shared_lwc"
max_message_bytes = 65532  # It reads one segment.
[masks]
input_shares = ["pdi0", "pdi1"]
output_shares = ["do0", "do1"]
"""


@pytest.fixture
def toy(tmp_path):
    """Write a manifest for a core that computes toy.py."""

    def manifest(flaw="", keys=STREAM, source="toy.v"):
        for name in ("toy.py", source):
            shutil.copy(HERE / name, tmp_path)
        path = tmp_path / "core.toml"
        path.write_text(f'algorithm = "toy.py"\nsources = ["{source}"]' + keys.format(flaw=flaw))
        return path

    return manifest
