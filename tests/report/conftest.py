import pytest

from host.results.store import Store


@pytest.fixture(autouse=True)
def shipped(monkeypatch):
    """In place of the package's synthesis results."""
    results = []
    for module in ("host.studies.stored", "host.studies.clocks"):
        monkeypatch.setattr(f"{module}.shipped", lambda: results)
    return results


@pytest.fixture
def run():
    return Store().start_run("checker made-up 'a&b_c' <x>")
