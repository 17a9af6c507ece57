"""Each release's own tools accept what the roles wrote."""

import pytest


@pytest.mark.parametrize(("name", "release"), [("store-1", "12"), ("store-2", "13")])
def test_a_server_is_configured_and_not_started(twin, name, release):
    host = twin.host(name)
    assert host.file("/etc/debian_version").content_string.startswith(release)
    assert all(map(host.exists, ["mdadm", "mkfs.xfs", "xfs_quota", "wipefs", "exportfs", "udevadm", "modprobe", "ip"]))
    assert host.check_output("nfsconf --get nfsd rdma-port") == "20049"
    assert host.file("/etc/exports.d/mountwright.exports").contains("192.0.2.13(r[ow],.*root_squash")
    assert host.service("nfs-server").is_enabled
    assert not host.service("nfs-server").is_running


@pytest.mark.parametrize(("name", "release"), [("spark-03", "12"), ("spark-04", "13")])
def test_a_client_is_configured_and_mounts_nothing(twin, name, release):
    host = twin.host(name)
    assert host.file("/etc/debian_version").content_string.startswith(release)
    assert all(map(host.exists, ["mount.nfs4", "ping", "findmnt", "unshare", "udevadm", "modprobe", "ip"]))
    assert "9000" in host.check_output("netplan get ethernets.enp1s0f0np0.mtu")
    units = host.run("cd /etc/systemd/system && systemd-analyze verify --man=no shared-* mountwright-*")
    assert (units.rc, units.stderr) == (0, "")
    assert host.check_output("systemctl is-enabled shared-models.automount") == "enabled"
    assert "/shared" not in host.file("/proc/mounts").content_string


@pytest.mark.parametrize("name", ["spark-03", "spark-04"])
def test_an_account_has_its_home_on_the_share_and_its_compile_caches_here(twin, name):
    host = twin.host(name)
    host.check_output("pwck --read-only --quiet && grpck --read-only")
    assert (host.user("ada").home, host.user("ada").gids) == ("/shared/homes/ada", [20001, 30001])
    assert host.check_output("runuser -l ada -c 'echo $TRITON_CACHE_DIR'") == "/var/cache/mountwright/ada/triton"
    assert "passwordauthentication no" in host.check_output("sshd -T -C user=ada,host=h,addr=127.0.0.1")
    assert "passwordauthentication yes" in host.check_output("sshd -T -C user=labadmin,host=h,addr=127.0.0.1")


def test_staged_is_never_reported_as_verified(twin, said):
    result = twin.mountwright("verify")
    assert result["exit"] == 1
    assert {check["status"] for check in result["checks"]} == {"staged"}
    assert "only staged" in said(result)
