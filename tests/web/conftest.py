import pytest
from fastapi.testclient import TestClient

from refserver.web.app import create_app


@pytest.fixture(scope="session")
def client(small_library):
    with TestClient(create_app(small_library), base_url="http://localhost") as client:
        yield client
