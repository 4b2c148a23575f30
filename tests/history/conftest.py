from tests.studies.conftest import own_core  # noqa: F401
