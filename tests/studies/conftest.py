import pytest

from tests.studies.own_core import write_core


@pytest.fixture
def own_core(cli, tmp_path):
    """Writes the template core with some edits, and gives its manifest."""
    return lambda *edits: write_core(cli, tmp_path / "own", *edits)
