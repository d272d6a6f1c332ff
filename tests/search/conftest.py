import pytest

from refserver import Library
from refserver.build.install import install
from refserver.store.home import Home
from tests.search.manuals import MANUALS


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The manuals of tests/search/manuals.py, by keyword. Do not change its home."""
    home = Home(tmp_path_factory.mktemp("search"))
    install(home, MANUALS, print)
    return Library(home.path, semantic=False)
