import pytest

from avsr_lib import library_source
from avsr_lib.cache import keys


@pytest.fixture(autouse=True)
def _forget_patches():
    """A patch stops the caching until its process ends. One test's must not stop the next's."""
    library_source._changed.clear()


@pytest.fixture
def caching_despite_patches(monkeypatch):
    """Keep the cache working for a test that patches the library, to count what is computed."""
    monkeypatch.setattr(keys, "runs_as_written", lambda modules: True)
