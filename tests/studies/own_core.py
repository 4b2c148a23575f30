"""The core of `checker new-core`, and edits that change how it behaves."""

import shutil

NO_BUSY = ("output            busy ", "output            spare"), ("assign busy", "assign spare")
WRONG = (("odata <= {s0[7:0], s0[15:8]};", "odata <= s0[15:0];"),)
# The same digests, after one more idle cycle for each block.
SLOWER = (
    ("IDLE: if (load || fetch)", "IDLE: if (round == 12) round <= 0; else if (load || fetch)"),
)


def write_core(cli, folder, *edits):
    shutil.rmtree(folder, ignore_errors=True)
    assert cli("new-core", folder).status == 0
    source = (folder / "my_core.v").read_text()
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    (folder / "my_core.v").write_text(source)
    return folder / "core.toml"
