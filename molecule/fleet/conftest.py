import pytest


@pytest.fixture(scope="session")
def store(twin):
    return twin.host("store-1")


@pytest.fixture(scope="session")
def login(twin):
    """Runs a script in a person's login shell."""
    return lambda user, host, script: twin.host(host).run("timeout -s KILL 180 runuser -l %s -c %s", user, script)
