import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def packages():
    if not os.environ.get("BEEGFS_PACKAGES"):
        pytest.skip("BEEGFS_PACKAGES is not set. Set it to a folder of packages, or to `vendor`.")
