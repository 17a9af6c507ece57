import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def packages():
    if not os.environ.get("LUSTRE_PACKAGES"):
        pytest.skip("LUSTRE_PACKAGES is not set. Set it to a folder of packages for Debian 13.")


@pytest.fixture(scope="session")
def mount(twin):
    """By hand on spark-02, asking to write, and then as a user. Returns what went wrong."""
    manager, desktop = twin.host("mds-1").check_output("lctl list_nids"), twin.host("spark-02")

    def attempt(folder, script="true"):
        mounted = desktop.run(f"mkdir -p /mnt/try && timeout 120 mount -t lustre -o rw {manager}:/lab{folder} /mnt/try")
        if mounted.failed:
            return mounted.stderr
        used = twin.as_user("spark-02", script)
        desktop.check_output("umount /mnt/try")
        return used.stderr

    return attempt
