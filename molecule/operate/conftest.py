import pytest

from mountwright.drills.workload import Workload, Writer

ADA = (20001, 30001)


@pytest.fixture(scope="session")
def store(twin):
    return twin.host("store-1")


@pytest.fixture(scope="session")
def start_writing(twin):
    """Checksummed writes from the desktop. `audit()` ends them, and fails if an acknowledged file is damaged."""
    return lambda folder: Workload(twin, [Writer(twin, "spark-03", folder, ADA)])
