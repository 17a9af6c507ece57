"""Reading the kernel's tables, and comparing them with the plan."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.host.machine import require_supported
from ansible_collections.mountwright.storage.plugins.module_utils.host.mount_table import (
    parse_mountinfo,
    parse_transports,
)
from ansible_collections.mountwright.storage.plugins.module_utils.net import claims, links
from ansible_collections.mountwright.storage.plugins.module_utils.net.network import Device
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import exports, nfs_state
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs.nfs_options import mount_options

MOUNTINFO = r"80 50 0:52 / /my\040data rw,nosuid,nodev shared:9 - nfs4 192.0.2.1:/srv/a rw,vers=4.2,hard,proto=rdma"
EXPORTS = [{"path": "/srv/pool/é x", "clients": ["192.0.2.11"], "options": ["ro", "root_squash"]}]
OUR_LINE = "/srv/pool/\\303\\251\\040x\t192.0.2.11(ro,sync,root_squash,mountpoint=/srv/pool)\n"


@pytest.mark.parametrize(
    ("planned", "transports", "words"),
    [
        (("4.2", "rdma", 1, True), ["rdma"], ""),
        (("4.2", "rdma", 1, True), ["tcp"], "runs over RDMA+TCP, not RDMA"),
        (("4.2", "rdma", 4, True), ["rdma"], "1 connection, not 4 (over RDMA, more than one needs Linux 6.9)"),
        (("4.1", "rdma", 1, True), ["rdma"], "NFS 4.2, not 4.1"),
        (("4.2", "rdma", 1, False), ["rdma"], "lacks ro"),
    ],
)
def test_a_mount_must_match(planned, transports, words):
    (mount,) = parse_mountinfo(MOUNTINFO)
    found = nfs_state.compare("192.0.2.1:/srv/a", mount_options(*planned), mount, transports)
    assert mount.path == "/my data"
    assert [words in each for each in found] == ([True] if words else [])


def test_connections_are_counted_for_each_mount():
    heading = "device s:/{0} mounted on /{0} with fstype nfs4 statvers=1.1\n"
    stats = heading.format("a") + "\txprt:\ttcp 1 2\n" * 2 + heading.format("b") + "\txprt:\trdma 0 0\n"
    assert parse_transports(stats) == {"/a": ["tcp", "tcp"], "/b": ["rdma"]}


@pytest.mark.parametrize(
    ("etab", "words"),
    [
        (OUR_LINE + "/home\t*(rw)\n", ""),
        ("", "not exported to 192.0.2.11"),
        (OUR_LINE.replace("(ro", "(rw"), "without ro"),
        (OUR_LINE.replace(",root", ",no_root"), "without root_squash"),
        (OUR_LINE + OUR_LINE.replace("192.0.2.11", "*"), "exported to *"),
        (OUR_LINE + "/srv/pool/gone\t192.0.2.11(ro,mountpoint=/srv/pool)\n", "/srv/pool/gone is exported"),
    ],
)
def test_the_export_table_must_match(etab, words):
    found = exports.differences(EXPORTS, exports.parse_table(etab), {"/home"})
    assert [words in each for each in found] == ([True] if words else [])
    assert OUR_LINE.startswith(exports.escape(EXPORTS[0]["path"]))


@pytest.mark.parametrize(("client", "hides"), [("*", True), ("192.0.2.0/24", True), ("10.0.0.0/8", False)])
def test_the_root_of_another_export_tree_hides_our_shares(client, hides):
    table = exports.parse_table(f"{OUR_LINE}\n/home\t{client}(rw,fsid=0)\n")
    assert ["hides" in each for each in exports.differences(EXPORTS, table, {"/home"})] == [True] * hides


@pytest.mark.parametrize(
    ("device", "address", "words"),
    [
        ("eth1", "192.0.2.11/24", ""),
        ("eth0", "192.0.2.11/24", "Ansible came in by it"),
        ("eth1", "10.9.0.11/24", "take over the route to Ansible"),
        ("eth1", "10.1.0.11/16", "overlaps a network on eth0"),
    ],
)
def test_a_link_never_cuts_ansible_off(device, address, words):
    live = {"eth0": Device("eth0", 1500, ["10.1.0.5/24"]), "eth1": Device("eth1", 1500, [])}
    wanted = {device: {"mtu": 9000, "addresses": [address]}}
    found = links.threats({device}, wanted, {}, live, {"eth0": "Ansible came in by it"}, ("10.9.0.2", "10.1.0.5"))
    assert [words in each for each in found] == ([True] if words else [])


@pytest.mark.parametrize(
    ("file", "text", "exact"),
    [
        ("etc/netplan/40-cx7.yaml", "network: {ethernets: {eth1: {}}}", [True]),
        ("etc/netplan/a.yaml", "network: {ethernets: {x: {match: {macaddress: '52:54:00:00:00:AA'}}}}", [True]),
        ("etc/netplan/a.yaml", "network: {bonds: {bond0: {interfaces: [eth1]}}}", [True]),
        ("etc/netplan/a.yaml", "network: {ethernets: {all: {match: {name: 'eth*'}}}}", [False]),
        ("etc/netplan/a.yaml", "network: {renderer: NetworkManager, ethernets: {eth10: {}}}", []),
        ("etc/netplan/70-mountwright.yaml", "network: {ethernets: {eth1: {}}}", []),
        ("etc/netplan/a.yaml", "network: {ethernets: {all: {match: {driver: 'mlx5*'}}}}", [False]),
        ("etc/network/interfaces", "iface eth1 inet dhcp\n", [True]),
    ],
)
def test_other_files_that_claim_an_interface(tmp_path, file, text, exact):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(text)
    assert [each.is_exact for each in claims.on("eth1", "52:54:00:00:00:aa", "mlx5_core", tmp_path)] == exact


def test_supported_systems():
    require_supported('ID=ubuntu\nVERSION_ID="24.04"\n', "aarch64")
    assert require_supported('ID=ubuntu\nVERSION_ID="26.04"\n', "aarch64") == "ubuntu-26.04"
    for release, architecture in (('ID=ubuntu\nVERSION_ID="22.04"', "x86_64"), ("ID=debian\nVERSION_ID=13", "riscv64")):
        with pytest.raises(Fault, match="Nothing was changed"):
            require_supported(release, architecture)
