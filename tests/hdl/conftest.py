import pytest

from boards.hdl.reader import read_project
from boards.tools.verilator.model import Model
from crypto_fpga.external.sources import Project, is_vhdl
from crypto_fpga.gateware.verilog import Design


class Folder:
    """A user's project. Its top is called `top`."""

    def __init__(self, path):
        self.path = path
        self.sources = []

    def write(self, name, text):
        """Files that end in .v, .sv or .vhd are sources."""
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)
        if (name.endswith((".v", ".sv")) or is_vhdl(name)) and name not in self.sources:
            self.sources.append(name)

    def read(self, **keys):
        keys.setdefault("sources", self.sources)
        return read_project(Project(self.path / "core.toml", "top", **keys))

    def design(self, **keys):
        hdl = self.read(**keys)
        return Design(hdl.top, {hdl.file_name: hdl.text}, hdl.inputs, hdl.outputs)

    def model(self, **keys):
        return Model.of(self.design(**keys))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "my project")
