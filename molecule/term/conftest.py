import pytest


@pytest.fixture(scope="session")
def store(twin):
    return twin.host("store-1")
