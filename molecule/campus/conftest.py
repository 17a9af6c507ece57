import pytest


@pytest.fixture(scope="session")
def restore_capabilities(twin):
    """SSSD comes with the image here, to save time, and a disk image keeps no file capabilities."""
    return lambda: twin.host("desk-2").check_output("/var/lib/dpkg/info/sssd-krb5-common.postinst configure")
