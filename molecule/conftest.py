import pytest

from mountwright.twin.driver import Driver


@pytest.fixture(scope="session")
def twin():
    return Driver()


@pytest.fixture(scope="session")
def store(twin):
    return twin.host("store")


@pytest.fixture(scope="session")
def fingerprint(twin):
    """Changes when any configuration, package, address or the start of any NVMe disk changes."""
    script = """
        find /etc /var/lib/mountwright /var/lib/dpkg/status /shared /srv -xdev -printf '%p %T@ %m\\n' | sort | cksum
        ip -4 -oneline address | cut -d' ' -f1-8
        for disk in /dev/disk/by-id/nvme-QEMU*; do head -c 1M "$disk" | cksum; done
    """
    return lambda name: twin.host(name).run("sh -c %s", script).stdout


@pytest.fixture(scope="session")
def said():
    """All that a run failed with, or warned of, as one text."""
    return lambda result, kind="failures": " ".join(entry["message"] for entry in result[kind])


@pytest.fixture(scope="session")
def rows():
    """The details of a run's checks that have one status, by kind and subject."""
    return lambda result, status: {
        (check["check"], check["subject"]): check["detail"] for check in result["checks"] if check["status"] == status
    }
