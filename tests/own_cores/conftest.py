import shutil
from pathlib import Path

import pytest

TIMED = Path(__file__).with_name("timed")
TOY = Path(__file__).with_name("toy")
EXAMPLES = Path(__file__).parents[2] / "examples"


class CoreFolder:
    """A copy of a core, outside the repository, that a test may edit."""

    def __init__(self, folder):
        self.folder = folder
        self.manifest = folder / "core.toml"

    def edit(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def add_keys(self, lines):
        self.manifest.write_text(f"{lines}\n{self.manifest.read_text()}")

    def line_of(self, name, text):
        return (self.folder / name).read_text().partition(text)[0].count("\n") + 1


@pytest.fixture
def timed(tmp_path):
    return CoreFolder(shutil.copytree(TIMED, tmp_path / "my timed core"))


@pytest.fixture
def example(tmp_path):
    return lambda name: CoreFolder(shutil.copytree(EXAMPLES / name, tmp_path / name))


@pytest.fixture
def toy(tmp_path):
    """Write a manifest for one of the toy cores.

    `xof.py` extends, `other.py` is its mode 2, and `padded.py` is it on the padded message.
    """
    folder = shutil.copytree(TOY, tmp_path / "toy")
    plain = (folder / "toy.py").read_text()
    extends = plain.replace('"toy"', '"toy-xof"\n    output_block_bits = 48')
    (folder / "xof.py").write_text(extends)
    padded = "self.padding(message, length_bits)"
    (folder / "padded.py").write_text(extends.replace("in message:", f"in {padded}:"))
    (folder / "other.py").write_text(
        extends.replace("xof", "other").replace("seed = 1", "seed = 3")
    )

    sponge = (folder / "sponge.py").read_text()
    (folder / "sponge_xof.py").write_text(
        sponge.replace("= 160", "= 160\n    output_block_bits = 64")
    )

    def manifest(interface, top, lines="", algorithm="toy.py"):
        shared = {"on": "buses", "kept": "kept"}.get(top.partition("_")[0], top)
        source = top if (folder / f"{top}.v").exists() else shared
        (folder / "core.toml").write_text(
            f'algorithm = "{algorithm}"\ninterface = "{interface}"\ntop = "{top}"\n'
            f'sources = ["{source}.v"]\n{lines}\n'
        )
        return str(folder / "core.toml")

    return manifest
