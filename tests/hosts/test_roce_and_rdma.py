import io
import json
import socket
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.net import link_checks, rdma, roce
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import trial_mount
from fake_host import Hangs, failing
from fake_network import Network

UNIT, TOS = "mountwright-roce-eth1.service", "/sys/kernel/config/rdma_cm/mlx5_eth1/ports/1/default_roce_tos"
NIC = {"interface": "eth1", "rdma": True, "dscp": 26, "priority": 3, "notice_dscp": 48, "notice_priority": 6}
NIC |= {"tos": 106, "files": {"script": "dcb\n", "unit": "[Unit]\n"}}
SOURCE, OPTIONS = "192.0.2.1:/work", ["vers=4.2", "proto=rdma"]


@pytest.fixture
def net(host):
    made = Network(host)
    made.add("eth1", addresses=["192.0.2.11/24"], up=True)
    made.add_rdma("eth1")
    return made


@pytest.fixture
def dcb(host, net):
    """What the NIC shows. The unit sets it."""
    shown = {"prio_pfc": [False] * 8, "dscp_prio": [], "classes": "0:0 1:0 2:0 3:0 4:0 5:0 6:0 7:0"}

    def start(unit):
        host.active.add(unit)
        shown.update(prio_pfc=[priority == 3 for priority in range(8)], dscp_prio=[[26, 3], [48, 6]])
        shown["classes"] = "0:0 1:0 2:0 3:1 4:0 5:0 6:2 7:0"
        host.write(TOS, "106\n")

    host.answer("dcb", lambda *_: json.dumps(shown))
    host.answer("dcb ets show", lambda *_: f"prio-tc {shown['classes']} \n")
    host.answer("dcb dcbx show", "host ieee \n")
    host.answer("systemctl reload-or-restart --", start)
    return shown


def test_a_nic_is_made_lossless_and_lossy_again(host, dcb):
    assert host.converge(roce.converge, [NIC], False)[-1] == "make eth1 lossless"
    assert roce.check(NIC) == ("ok", "DSCP 26 in priority 3, with PFC")
    assert host.converge(roce.converge, [], False)[0] == "make eth1 lossy again"
    assert not list(Path("/etc").rglob("*eth1.s*"))


def test_a_staged_host_gets_only_files(host):
    assert len(host.converge(roce.converge, [NIC], True)) == 3
    assert roce.is_set_up()
    assert len(host.converge(roce.converge, [], True)) == 3
    assert not roce.is_set_up()
    assert not host.active


def test_a_nic_without_bridging_is_refused(host):
    host.answer("dcb", failing("Operation not supported"))
    assert "eth1 cannot do lossless RoCE" in host.refusal(roce.converge, [NIC], False)


def test_settings_that_do_not_take_fail(host, dcb):
    host.answer("systemctl reload-or-restart --", "")
    with pytest.raises(Fault, match=r"(?s)PFC is on for priorities \[\].*no traffic class.*DSCP 26.*DSCP 48.*ToS 106"):
        roce.converge(Run(), [NIC], False)


def test_broadcoms_lldp_agent_is_named_before_anything_is_written(host, dcb, fs):
    fs.remove_object("/sys/class/net/eth1/device/driver")
    fs.create_symlink("/sys/class/net/eth1/device/driver", "/sys/bus/pci/drivers/bnxt_en")
    host.answer("dcb dcbx show", "ieee \n")
    assert "The LLDP agent in the firmware of eth1" in host.refusal(roce.converge, [NIC], False)
    assert "LLDP agent" in roce.check(NIC)[1]


@pytest.mark.parametrize(("modes", "is_blamed"), [("lld-managed ieee", True), ("host ieee", False)])
def test_another_firmware_is_blamed_only_if_it_kept_control(host, dcb, modes, is_blamed):
    host.answer("dcb dcbx show", modes)
    host.answer("systemctl reload-or-restart --", failing("Invalid argument"))
    with pytest.raises(Fault, match="Invalid argument") as raised:
        roce.converge(Run(), [NIC], False)
    assert ("LLDP agent" in str(raised.value)) == is_blamed


def test_a_link_that_does_not_come_back_fails_the_run(host, dcb):
    roce.converge(Run(), [NIC], False)
    host.active.clear()
    host.write("/sys/class/net/eth1/carrier", "1\n")
    host.answer("systemctl reload-or-restart --", lambda _: host.write("/sys/class/net/eth1/carrier", "0\n"))
    with pytest.raises(Fault, match="has no carrier since"):
        roce.converge(Run(), [NIC], False)


def test_lost_settings_are_a_fault_and_are_put_back(host, dcb):
    roce.converge(Run(), [NIC], False)
    dcb["dscp_prio"].append([26, 0])
    host.write("/proc/self/mounts", "server:/work /work nfs4 proto=rdma 0 0\n")
    assert roce.check(NIC)[0] == "fault"
    roce.converge(run := Run(), [NIC], False)
    assert run.changes == ["make eth1 lossless"] and "keep their old marking" in run.warnings[0]


def test_a_disabled_unit_is_a_fault(dcb):
    roce.converge(Run(), [NIC], False)
    next(Path("/etc/systemd/system").glob(f"*.wants/{UNIT}")).unlink()
    assert roce.check(NIC) == ("fault", f"{UNIT} is not enabled, so a reboot would lose it. Run site.yml.")


@pytest.fixture
def connect(net, monkeypatch):
    monkeypatch.setattr(socket, "create_connection", made := MagicMock(return_value=io.BytesIO()))
    monkeypatch.setattr(socket, "gethostbyname", lambda name: name)
    return made


def hang(*_):
    raise Hangs


@pytest.mark.parametrize("trial", ["", failing("access denied by server")])
def test_a_trial_mount_that_reaches_the_server_proves_rdma(host, connect, trial):
    host.answer("unshare --mount mount.nfs4", trial)
    assert trial_mount.missing_part(SOURCE, OPTIONS) is None
    assert host.ran[-1][-1] == "vers=4.2,proto=rdma,retry=0"


@pytest.mark.parametrize(
    ("trial", "words"), [(failing("Connection refused"), "Connection refused"), (hang, "no answer")]
)
def test_a_failed_trial_blames_the_listener(host, connect, trial, words):
    host.answer("unshare --mount mount.nfs4", trial)
    assert f"listener: 192.0.2.1 answers on TCP, but not on RDMA port 20049 ({words})" in trial_mount.missing_part(
        SOURCE, OPTIONS
    )


def test_a_silent_server_blames_the_route_unless_nothing_may_be_tried(connect):
    connect.side_effect = ConnectionRefusedError
    assert trial_mount.missing_part(SOURCE, OPTIONS).startswith("route: 192.0.2.1 does not answer")
    assert trial_mount.missing_part(SOURCE, OPTIONS, try_it=False) is None


def test_a_missing_module_is_named(host, connect, fs):
    fs.remove_object("/sys/module/rpcrdma")
    assert "this kernel has no usable rpcrdma" in trial_mount.missing_part(SOURCE, OPTIONS)
    host.answer("modprobe --dry-run", "")
    host.answer("modprobe rpcrdma", failing("Invalid argument"))
    host.answer("ofed_info", "")
    assert "mlnx-nfsrdma-dkms" in trial_mount.missing_part(SOURCE, OPTIONS)


def test_a_missing_device_or_route_is_named(host, net, fs):
    assert rdma.no_device("192.0.2.11", own=True) is None
    assert "no interface has 192.0.2.99" in rdma.no_device("192.0.2.99", own=True)
    assert "reached through mgmt, and RDMA devices are only on eth1" in rdma.no_device("198.51.100.1")
    net.default = None
    assert "no interface leads to 198.51.100.1" in rdma.no_device("198.51.100.1")
    fs.remove_object("/sys/class/infiniband")
    assert rdma.no_device("192.0.2.1").startswith("device:")
    host.write("/sys/class/infiniband/rxe0/parent", "eth1\n")
    assert (rdma.no_device("192.0.2.1"), rdma.devices_of("eth1")) == (None, ["rxe0"])


@pytest.mark.parametrize(
    ("largest", "tcp_error", "status", "words"),
    [
        (9000, None, "ok", "9000 bytes pass"),
        (8999, None, "fault", "Small frames pass"),
        (0, None, "unchecked", "does not answer ping"),
        (0, TimeoutError, "fault", "does not answer. Check"),
    ],
)
def test_the_check_of_frames(net, connect, largest, tcp_error, status, words):
    net.largest_ping, connect.side_effect = largest, tcp_error
    found, detail = link_checks.frames("192.0.2.1", 9000, 2049)
    assert found == status and words in detail
