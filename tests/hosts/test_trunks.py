"""Trunks on a fake host, whose sysfs stands in for the kernel's transports."""

import json
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core import packing
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import OwnedFiles
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host.mount_table import mounted_at
from ansible_collections.mountwright.storage.plugins.module_utils.net import nfs_sessions, trunk_service
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import nfs_state, trunk_watcher, trunks
from ansible_collections.mountwright.storage.plugins.module_utils.uninstall import converge as uninstall
from fake_host import Hangs, failing

A, B = "192.0.2.1", "198.51.100.1"
LINKS = [
    {"server": A, "client": "192.0.2.11", "device": "eth1", "mtu": 9000},
    {"server": B, "client": "198.51.100.11", "device": "eth2", "mtu": 9000},
]
TRUNK = {"version": "4.2", "links": LINKS}
SWITCH = Path("/sys/kernel/sunrpc/xprt-switches/switch-0")


class Session:
    def __init__(self, host):
        self.host, self.dead, self.refused, self.is_locked, self.watchers = host, set(), set(), False, []
        Path("/etc/systemd/system").mkdir(exist_ok=True)
        host.machines.replace(packing.program, lambda _: b"program")
        host.answer("ping", lambda *words: failing("") if words[-1] in self.dead else "")
        host.answer("tee", self._write)
        host.answer("unshare", self._mount_briefly)
        host.on_start.append(self._start)
        host.on_stop.append(lambda _: [trunk_service.gather(each) for each in trunk_service.configured()] and None)

    def mount(self, connections, more="proto=tcp"):
        self.host.mount("/shared/work", f"{A}:/work", "nfs4", f"rw,vers=4.2,addr={A},nconnect={connections},{more}")
        OwnedFiles(Run(), "nfs_client").write(Path("/etc/systemd/system/shared-work.mount"), "[Mount]\n")
        for _ in range(connections):
            self.add(A)
        link = Path("/sys/fs/nfs", mounted_at("/shared/work").device, "nfs_state_client/switch")
        link.parent.mkdir(parents=True)
        link.symlink_to(SWITCH)

    def add(self, address, switch=SWITCH):
        folder = switch / f"xprt-{(number := len(list(switch.glob('xprt-*'))))}-tcp"
        self.host.write(folder / "dstaddr", f"{address}\n\0")
        self.host.write(folder / "xprt_state", "state= CONNECTED BOUND\n")
        self.host.write(folder / "xprt_info", f"main_xprt={int(not number)}\n")

    @property
    def addresses(self):
        return [path.read_text().strip("\0\n") for path in sorted(SWITCH.glob("*/dstaddr"))]

    def look(self):
        trunk_watcher.look_at_all(self.watchers)
        return self.addresses.count(A), self.addresses.count(B)

    def _start(self, _unit):
        self.watchers = list(map(trunk_watcher.Watcher, trunk_service.configured()))
        self.look()

    def _write(self, path):
        if self.is_locked:
            raise Hangs
        Path(path).write_text(self.host.stdin)

    def _mount_briefly(self, *words):
        assert "--propagation=slave" in words, "it would hold every share, and be taken for a container"
        source, _, options = words[-3:]
        if source in self.refused:
            return failing("access denied by server")
        if "vers=4.2" in options:
            self.add(source.partition(":")[0])
        return f"ro,addr={source.partition(':')[0]}\n"


@pytest.fixture
def session(host):
    return Session(host)


@pytest.fixture
def spread(session):
    session.mount(8)
    session.host.converge(trunks.converge, [TRUNK], False)
    return session


def test_connections_are_spread_and_gathered_again(spread):
    assert trunks.check(TRUNK, 0) == ("ok", f"connections: 4 to {A} on eth1, 4 to {B} on eth2")
    assert spread.addresses[0] == A
    assert spread.host.converge(trunks.converge, [], False)[0].startswith("stop mountwright-trunk.service")
    assert spread.addresses == [A] * 8
    assert not list(Path("/etc").rglob("*trunk*")) and not list(Path("/usr").rglob("*trunk*"))


def test_a_client_with_one_link_gets_nothing_and_a_staged_one_only_files(session):
    assert session.host.converge(trunks.converge, [], False) == session.host.ran == []
    assert session.host.converge(trunks.converge, [TRUNK], True)[-1] == "enable mountwright-trunk.service"
    assert trunks.check(TRUNK, 0)[0] == "unchecked"


@pytest.mark.parametrize(("dead", "left"), [({A}, (0, 8)), ({B}, (8, 0)), ({A, B}, (4, 4))])
def test_connections_leave_a_dead_link_and_come_back(spread, dead, left):
    spread.dead = dead
    assert trunks.check(TRUNK, 0)[0] == "warning"
    assert spread.look() == left
    assert "does not answer a ping of 9000 bytes" in trunks.check(TRUNK, 0)[1]
    spread.dead = set()
    assert (spread.look(), spread.addresses[0], trunks.check(TRUNK, 0)[0]) == ((4, 4), A, "ok")


def test_no_connection_goes_where_the_server_would_refuse_it(session):
    session.mount(8)
    session.refused = {f"{B}:/work"}
    trunks.converge(run := Run(), [TRUNK], False)
    assert session.addresses == [A] * 8 and "access denied" in run.warnings[0]
    session.dead = {A}
    assert session.look() == (8, 0)
    session.dead = session.refused = set()
    trunks.converge(Run(), [TRUNK], False)  # which asks for another look
    assert session.look() == (4, 4)


@pytest.mark.parametrize(("folder", "security"), [("/workshop", "sys"), ("/work", "krb5")])
def test_a_mount_on_terms_that_are_not_ours_keeps_the_session_on_the_first_link(spread, folder, security):
    """A trial would pass with `/workshop 192.0.2.0/24(rw) *(ro)`, and half of the writes would fail."""
    spread.host.mount("/mnt/own", f"store:{folder}", "nfs4", f"rw,vers=4.2,addr={A},proto=tcp,sec={security}")
    spread.watchers[0].proofs.clear()
    assert spread.look() == (8, 0)
    assert "/mnt/own" in trunks.check(TRUNK, 0)[1]


def test_a_further_mount_of_a_share_is_spread_with_it(spread):
    spread.host.mount("/mnt/own", "store:/work/run-1", "nfs4", f"rw,vers=4.2,addr={A},proto=tcp")
    assert spread.look() == (4, 4)


def test_a_link_that_answers_pings_and_has_lost_its_connections_is_tried_again(spread, monkeypatch):
    for path in SWITCH.glob("*/dstaddr"):
        if B in path.read_text():
            path.with_name("xprt_state").write_text("state= CONNECTING\n")
    spread.refused = {f"{B}:/work"}
    assert spread.look() == (4, 4)
    monkeypatch.setattr(trunk_watcher, "_RETRY_SECONDS", -1)
    assert spread.look() == (8, 0)


def test_a_slower_link_is_left_out(spread):
    spread.host.write("/sys/class/net/eth1/speed", "100000")
    spread.host.write("/sys/class/net/eth2/speed", "1000")
    assert spread.look() == (8, 0)


def test_a_single_connection_is_joined_by_one_for_the_other_link(session):
    session.mount(1, "proto=rdma,max_connect=2")
    session.host.converge(trunks.converge, [TRUNK], False)
    assert session.look() == (1, 1)
    one_link = ["vers=4.2", "proto=rdma"]
    assert nfs_state.compare(f"{A}:/work", one_link, mounted_at("/shared/work"), ["rdma"] * 2) == []
    assert nfs_state.compare(f"{A}:/work", one_link, mounted_at("/shared/work"), ["rdma"] * 3)


def test_a_mount_without_room_is_a_warning(session):
    session.mount(1, "proto=rdma")
    trunks.converge(run := Run(), [TRUNK], False)
    assert session.addresses == [A] and "need a new mount" in run.warnings[0]


def test_an_offline_transport_is_taken_back_and_a_locked_one_is_reported(spread):
    (state := SWITCH / "xprt-7-tcp/xprt_state").write_text("state= OFFLINE\n")
    spread.look()
    assert state.read_text() == "online\n"
    (SWITCH / "xprt-7-tcp/dstaddr").write_text(A)
    spread.is_locked = True
    assert spread.look() == (5, 3) and "uneven" in trunks.check(TRUNK, 0)[1]


def test_an_older_kernel_must_leave_no_doubt_about_the_session(spread):
    shutil.rmtree("/sys/fs/nfs")
    assert trunks.check(TRUNK, 0)[0] == "ok"
    spread.add(B, SWITCH.with_name("switch-1"))
    assert "are not found" in trunks.check(TRUNK, 0)[1]


def test_connections_leave_an_address_before_it_goes_unless_the_first_link_is_dead(spread):
    assert spread.host.converge(trunk_service.release, ["203.0.113.5/24"]) == []
    spread.dead = {A}
    assert "jobs depend on its other links" in spread.host.refusal(trunk_service.release, ["198.51.100.11/24"])
    spread.dead, spread.is_locked = set(), True
    with pytest.raises(Fault, match="runs on"):
        trunk_service.release(Run(), ["198.51.100.11/24"])
    spread.is_locked = False
    spread.host.converge(trunk_service.release, ["198.51.100.11/24"])
    assert spread.addresses == [A] * 8
    assert "is not active" in trunks.check(TRUNK, 0)[1]


def test_the_server_knows_the_further_addresses_of_clients_that_are_on(host):
    host.write("/proc/fs/nfsd/clients/1/info", 'address: "192.0.2.11:700"\n')
    host.write("/proc/net/tcp", "".join(f"  1: 016433C6:0801 {peer}:02BC 01 0\n" for peer in ("0B6433C6", "0C6433C6")))
    host.write("/sys/class/infiniband/rxe1/parent")
    host.answer("rdma", "link rxe1/1 state CONNECT src-addr 198.51.100.1:20049 dst-addr 198.51.100.13:4000\n")
    heard = {"198.51.100.11": 3, "198.51.100.12": 900, "198.51.100.13": 3, "198.51.100.14": 3}
    host.answer("ip", json.dumps([{"dst": at, "lladdr": "x", "confirmed": age} for at, age in heard.items()]))
    assert list(nfs_sessions.connected()) == ["192.0.2.11", "198.51.100.11", "198.51.100.13"]


def test_the_service_can_be_removed_while_the_server_answers_on_no_link(spread):
    spread.dead = {A, B}
    spread.host.converge(trunks.converge, [], False)
    assert spread.addresses == [A] * 8


def test_an_older_kernel_tells_the_session_from_a_later_mount_by_its_connections(spread):
    shutil.rmtree("/sys/fs/nfs")
    spread.host.write(
        "/proc/self/mountstats", "device x mounted on /shared/work with fstype nfs4\n" + "xprt: tcp\n" * 8
    )
    spread.add(A, other := SWITCH.with_name("switch-1"))
    spread.dead = {B}
    assert spread.look() == (8, 0)
    spread.dead = set()
    assert spread.look() == (4, 4)
    for _ in range(7):
        spread.add(A, other)
    assert "cannot be told" in spread.host.refusal(trunks.converge, [], False)


def test_uninstalling_leaves_no_connection_of_a_remaining_mount_on_a_further_link(spread):
    spread.host.answer("umount", lambda *words: spread.host.unmount(words[-1]))
    spread.host.mount("/mnt/own", f"{A}:/work", "nfs4", f"rw,vers=4.2,addr={A}", mounted_at("/shared/work").device)
    spread.dead = {A}
    with pytest.raises(Fault, match="jobs depend on its other links"):
        uninstall.converge(Run(), "unmount", [])
    spread.dead = set()
    uninstall.converge(Run(), "unmount", [])
    assert spread.addresses == [A] * 8 and trunk_service.SERVICE not in spread.host.active


def test_a_link_that_keeps_failing_rests_unless_it_is_the_last(spread, monkeypatch):
    """Each failure stalls every job until its connections have moved."""
    for expected in [(4, 4), (4, 4), (8, 0)]:
        spread.dead = {B}
        spread.look()
        spread.dead = set()
        assert spread.look() == expected
    assert "keeps failing" in trunks.check(TRUNK, 0)[1]
    spread.dead = {A}
    assert spread.look() == (0, 8)
    spread.dead = set()
    assert spread.look() == (8, 0)
    monkeypatch.setattr(trunk_watcher, "_REST_SECONDS", -1)
    assert spread.look() == (4, 4)


def test_a_server_that_restarts_counts_against_no_link(spread):
    for dead in [{A, B}, set()] * 3:
        spread.dead = dead
        assert spread.look() == (4, 4)
    assert trunks.check(TRUNK, 0)[0] == "ok"


def test_a_link_whose_connections_do_not_come_up_is_not_green(spread):
    """Pings pass where RDMA or the NFS port does not. An idle connection is closed, which is no fault."""
    for state, status in [("BOUND", "ok"), ("LOCKED CONNECTING BOUND", "warning")]:
        for path in SWITCH.glob("*/dstaddr"):
            if B in path.read_text():
                path.with_name("xprt_state").write_text(f"state= {state}\n")
        assert trunks.check(TRUNK, 0)[0] == status
