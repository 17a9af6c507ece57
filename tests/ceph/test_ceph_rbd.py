"""Pools of block devices on the fake host: images, and the issue and end of keys."""

import base64
import errno
import json
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    key_types,
    keys,
    notes,
    pools,
    rbd_checks,
    rbd_client,
    rbd_pools,
    stranded,
)
from fake_ceph import make_monitor
from fake_ceph_reports import ceph_lab, refusals_of
from fake_host import failing

MIB = 2**20
RBD = {"machines": {"images": {"disk": "64 MiB"}, "clients": ["spark-01"]}}
ENTITY = "client.mountwright-rbd.machines.spark-01"
KEY_FILE = "/etc/mountwright/rbd/machines.key"


def planned(**changes):
    return ceph_lab(3, **{"lab_ceph/rbd": RBD, **changes})["ceph"]


class Blocks:
    """One fake host is both the monitor's and the client."""

    def __init__(self, host, cluster):
        self.host, self.cluster = host, cluster
        self.made, self.images, self.entities, self.sessions, self.count = {}, {}, {}, [], 0
        make_monitor(host)
        patch = host.machines.monkeypatch.setattr
        patch(notes, "require", lambda _: {"pools": self.made})
        patch(pools, "keep", self._keep)
        patch(keys, "create", self._create)
        patch(key_types, "best_here", lambda: "aes")
        host.answer("dpkg-query", "")
        host.answer("ceph osd pool ls", lambda: json.dumps(list(self.images)))
        host.answer("ceph auth ls", lambda: json.dumps({"auth_dump": list(self.entities.values())}))
        host.answer("ceph auth rm", lambda entity: self.entities.pop(entity) and "")
        host.answer("ceph status", json.dumps({"quorum_names": ["ceph-1"]}))
        host.answer("ceph orch ls --export", "No services reported")
        host.answer("ceph osd blocklist add", "")
        host.answer("ceph osd dump", json.dumps({"blocklist": {}}))
        host.answer("/usr/bin/ceph tell mon.ceph-1 sessions", lambda: json.dumps(self.sessions))
        host.answer("rbd ls --long --format=json", self._list)
        host.answer("rbd create", self._size)
        host.answer("rbd resize --no-progress", self._size)
        host.answer("rbd --conf=/etc/mountwright/rbd/machines.conf", self._as_client)

    def _keep(self, run, _ceph, _cluster, name, _application, holds):
        if name not in self.made:
            run.do(f"make the pool {name}", lambda: (self.made.update({name: holds}), self.images.update({name: {}})))

    def _create(self, _ceph, entity, caps, _key_type):
        self.count += 1
        secret = base64.b64encode(b"\1\0" + bytes([self.count] * 26)).decode()
        self.entities[entity] = {"entity": entity, "key": secret, "caps": caps}
        return secret

    def _list(self, pool):
        images = self.images[pool.partition("=")[2]]
        return json.dumps([{"image": name, "size": size} for name, size in images.items()])

    def _size(self, path, size, *_):
        pool, image = path.split("/")
        self.images[pool][image] = int(size.removeprefix("--size=")[:-1]) * MIB

    def _as_client(self, *_):
        works = self.entities.get(ENTITY, {}).get("key") == Path(KEY_FILE).read_text()
        return json.dumps(list(self.images["machines"])) if works else failing("Permission denied", errno.EACCES)

    def converge(self, *leave_behind):
        return self.host.converge(rbd_pools.converge, self.cluster, list(leave_behind), {})

    def refusal(self):
        """The check before any change gives the same."""
        said = self.host.refusal(rbd_pools.converge, self.cluster, [], {})
        assert self.host.refusal(stranded.refuse, self.cluster, []) == said
        return said

    def client(self):
        """As the role ceph_client."""
        rbd_client.converge(run := Run(), self.cluster, "spark-01", [], False)
        if request := run.result.get("survey"):
            rbd_pools.converge(run, self.cluster, [], {"spark-01": request})
            rbd_client.converge(run, self.cluster, "spark-01", [], False, run.result["survey"]["spark-01"])
        return run.changes

    def map_an_image(self):
        self.sessions.append({"entity_name": ENTITY, "addrs": {"addrvec": [{"addr": "192.0.2.1:0", "nonce": 7}]}})

    def statuses(self):
        with admin.connect() as ceph:
            checks = [*rbd_checks.of_cluster(ceph, self.cluster), *rbd_checks.of_client(self.cluster, "spark-01")]
            return [verdict_of(check)[0] for _, _, check in checks]


@pytest.fixture
def bare(host):
    return Blocks(host, planned())


@pytest.fixture
def blocks(bare):
    assert bare.converge() == ["make the pool machines", "make the image machines/disk, of 64 MiB"]
    assert bare.client()[1:] == [f"make the key {ENTITY}", f"write {KEY_FILE}"]
    return bare


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"lab_ceph/rbd/machines/clients": ["ceph-1"]}, "not in clients"),
        ({"lab_ceph/rbd/machines/images": {"-x": "1 GB"}}, "not an image"),
        ({"lab_ceph/rbd/default.rgw.meta": {}}, "not a pool"),
    ],
)
def test_what_check_refuses(changes, words):
    assert words in refusals_of(3, **{"lab_ceph/rbd": RBD, **changes})


def test_a_group_stands_for_its_hosts_and_a_size_is_rounded_up():
    pool = planned(**{"lab_ceph/rbd/machines": {"clients": "clients", "images": {"disk": "2 MB"}}})["rbd"]["machines"]
    assert pool == {"clients": ["spark-01", "spark-02"], "images": {"disk": 2 * MIB}}


def test_check_mode_on_a_bare_lab(host):
    rbd_pools.converge(run := Run(check_mode=True), planned(), [], {})
    assert run.changes == ["make the pool machines", "make the image machines/disk, of 64 MiB"]


def test_an_image_grows_and_neither_shrinks_nor_goes(blocks):
    images = blocks.cluster["rbd"]["machines"]["images"]
    images["disk"] = 128 * MIB
    assert blocks.statuses() == ["fault", "ok"]
    assert blocks.converge() == ["grow the image machines/disk to 128 MiB"]
    images["disk"] = 100 * MIB
    assert "Write `disk: 128 MiB`, or more" in blocks.refusal()
    del images["disk"]
    assert (blocks.converge(), blocks.images) == ([], {"machines": {"disk": 128 * MIB}})


def test_erasure_coded_data_has_a_pool_of_its_own(bare):
    bare.cluster["data"] = {"size": 6, "min_size": 5, "erasure": {"data": 4, "parity": 2}}
    bare.converge()
    bare.client()
    assert bare.made == {"machines": "metadata", "machines.data": "data"}
    assert ["rbd", "create", "machines/disk", "--size=64M", "--data-pool=machines.data"] in bare.host.ran
    assert bare.entities[ENTITY]["caps"]["osd"] == "profile rbd pool=machines, profile rbd pool=machines.data"


def test_the_pool_of_another_is_not_taken_over(bare):
    bare.images["machines"] = {}
    assert "was not made by Mountwright" in bare.refusal()
    with pytest.raises(Fault, match="no pool machines of ours"):
        bare.client()


def test_a_key_that_was_lost_or_revoked_is_replaced_unless_it_is_in_use(blocks):
    assert (blocks.client(), blocks.statuses(), Path(KEY_FILE).stat().st_mode & 0o777) == ([], ["ok", "ok"], 0o600)
    for spoil in (blocks.entities.clear, Path(KEY_FILE).unlink):
        spoil()
        assert blocks.statuses() == ["ok", "fault"]
        assert blocks.client() == [f"make the key {ENTITY}", f"write {KEY_FILE}"]
    blocks.map_an_image()
    Path(KEY_FILE).unlink()
    assert blocks.client() == [f"write {KEY_FILE}"]


def test_a_staged_host_gets_no_key_and_one_that_got_none_says_why(bare):
    assert bare.host.converge(rbd_client.converge, bare.cluster, "spark-01", [], True) == []
    assert "No monitor." in bare.host.refusal(
        rbd_client.converge, bare.cluster, "spark-01", [], False, "", "No monitor."
    )


def test_a_pool_leaves_with_consent_and_its_key_once_it_is_idle(blocks):
    blocks.map_an_image()
    blocks.cluster["rbd"] = {}
    assert "holds disk, and would be out of reach for spark-01" in blocks.refusal()
    assert blocks.converge("machines") == []
    blocks.sessions.clear()
    assert blocks.converge("machines") == [f"revoke the key {ENTITY}"]
    assert (blocks.converge(), blocks.images) == ([], {"machines": {"disk": 64 * MIB}})
    assert len(blocks.host.converge(rbd_client.forget_others, blocks.cluster, "spark-01")) == 2
    assert not rbd_client.is_installed()


def test_a_retired_host_without_a_session_is_blocked_until_it_is_reinstated(blocks):
    active, blocks.cluster = blocks.cluster, planned(**{"spark-01/lab_state": "retired"})
    (address,) = blocks.cluster["retired"]["spark-01"]
    blocks.converge()
    assert ["ceph", "osd", "blocklist", "add", f"{address}:0/0", "10800"] in blocks.host.ran
    blocks.host.answer("ceph osd dump", json.dumps({"blocklist": {f"{address}:0/0": "2027-01-01T00:00:00"}}))
    blocks.host.answer("ceph osd blocklist rm", "")
    blocks.cluster = active
    assert f"take {address} off Ceph's blocklist" in blocks.client()


def test_a_retired_host_is_cut_off_at_once(blocks):
    blocks.map_an_image()
    blocks.cluster["retired"] = {"spark-01": []}
    assert blocks.converge() == [f"revoke the key {ENTITY}, and end its sessions"]
    assert ["ceph", "osd", "blocklist", "add", "192.0.2.1:0/7", "86400"] in blocks.host.ran
