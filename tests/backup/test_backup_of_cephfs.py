"""A share in a subvolume, with the real restic. XFS with Ceph's layout of folders stands in for CephFS."""

import os
import shutil

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.backup import cephfs
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import subvolumes

pytestmark = pytest.mark.slow


def make_subvolume(server, uuid):
    base = server.volume / "volumes/shares/home"
    base.mkdir(parents=True)
    (base / ".meta").write_text(f"[GLOBAL]\npath = /volumes/shares/home/{uuid}\n")
    server.home = server.home.rename(base / uuid)
    server.share["path"] = str(base)


@pytest.fixture
def server(server, monkeypatch):
    for module in (cephfs, subvolumes):
        monkeypatch.setattr(module, "ROOT", str(server.volume))
    monkeypatch.setattr(subvolumes, "SHARES", f"{server.volume}/volumes/shares")
    make_subvolume(server, "first")
    server.write("ada/paper/draft", "first")
    os.link(server.home / "ada/paper/draft", server.home / "ada/paper/same")
    os.setxattr(server.home / "ada/paper/draft", "user.origin", b"lab")
    (server.home / "ada/link").symlink_to("/etc")
    assert server.back_up() == ""
    return server


def contents(server):
    return {os.path.relpath(path, server.home): found for path, found in server.files().items()}


def test_a_rebuilt_share_is_held_and_comes_back_into_its_new_folder(server):
    before = contents(server)
    server.home = server.volume / "home"
    server.new_disks()
    make_subvolume(server, "second")
    assert "is not the folder that was backed up" in server.back_up()
    server.restore("", source="backup", replace=True)
    assert contents(server) == before and server.back_up() == ""


def test_what_is_not_mounted_is_never_backed_up_as_empty(server):
    server.unmount()
    assert "would look empty" in server.back_up()
    assert len(server.backups()) == 1
    with pytest.raises(Fault, match="would look empty"):
        server.restore("ada")


def test_the_copy_is_made_in_the_share_and_clears_that_of_a_killed_run(server):
    before, dock = contents(server), server.home / "ada" / cephfs.DOCK
    shutil.rmtree(server.home / "ada/paper")
    dock.mkdir(0o700)
    (dock / cephfs.COPY).write_text("half")
    os.chown(dock, 5001, 5001)
    with pytest.raises(Fault, match="in the way"):
        server.restore("ada/paper")
    os.chown(dock, 0, 0)
    server.restore("ada/paper")
    assert contents(server) == before


def test_a_copy_beside_must_fit_the_quota(server, monkeypatch):
    real, counted = os.getxattr, {"ceph.quota.max_bytes": b"5000", "ceph.dir.rbytes": b"4000"}

    def getxattr(path, name, **more):
        return counted[name] if path == server.home / "ada" and name in counted else real(path, name, **more)

    monkeypatch.setattr(os, "getxattr", getxattr)
    with pytest.raises(Fault, match=r"the quota there has .* or raise the quota"):
        server.restore("ada/paper/draft")
    assert sorted(os.listdir(server.home / "ada/paper")) == ["draft", "same"]
