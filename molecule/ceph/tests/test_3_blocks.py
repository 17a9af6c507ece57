"""An RBD image through the kernel, with the key that each desktop was given."""

from contextlib import contextmanager


def rbd(name):
    return f"timeout 300 rbd --conf /etc/mountwright/rbd/machines.conf --id mountwright-rbd.machines.{name}"


@contextmanager
def mapped(twin, name):
    host = twin.host(name)
    device = host.check_output(f"{rbd(name)} map first-disk")
    try:
        yield host, device
    finally:
        host.check_output(f"{rbd(name)} unmap {device}")


def test_an_image_is_written_on_one_desktop_and_read_on_the_other(twin):
    with mapped(twin, "spark-02") as (host, device):
        assert host.check_output(f"blockdev --getsize64 {device}") == str(64 * 2**20)
        host.check_output("head --bytes=6M /dev/urandom >/run/sample")
        written = host.check_output("sha256sum </run/sample")
        host.check_output(f"timeout 300 dd if=/run/sample of={device} bs=1M oflag=direct conv=fsync")
    with mapped(twin, "spark-03") as (host, device):
        assert host.check_output(f"timeout 300 dd if={device} bs=1M count=6 iflag=direct | sha256sum") == written


def test_the_key_is_roots_alone_and_opens_no_other_pool(twin):
    host = twin.host("spark-02")
    assert host.file("/etc/mountwright/rbd/machines.key").mode == 0o600
    assert "Operation not permitted" in host.run(f"{rbd('spark-02')} ls default.rgw.buckets.data").stderr
