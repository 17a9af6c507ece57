"""A share in Lustre, with the real restic. XFS stands in for Lustre, and a few lines for `lfs`."""

import shutil

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.backup import lustre
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.shares import quotas, tagging
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import projects, share_folders

pytestmark = pytest.mark.slow


@pytest.fixture
def server(server, monkeypatch):
    server.asked = []

    def tag_tree(path, project):
        server.asked.append(project)
        tagging.tag_tree(str(server.volume), path, project)

    monkeypatch.setattr(lustre, "ROOT", str(server.volume))
    monkeypatch.setattr(lustre, "within", lambda *_: server.asked.append("mount"))
    monkeypatch.setattr(lustre, "execute", lambda *words: server.asked.append(words[:-1]))
    monkeypatch.setattr(
        share_folders, "live_layout", lambda _: [{"end_bytes": None, "targets": 2, "chunk_bytes": 65536}]
    )
    monkeypatch.setattr(projects, "tag_tree", tag_tree)
    monkeypatch.setattr(projects, "usage", lambda _: quotas.Usage(used_kib=100, limit_kib=100))
    server.write("ada/paper/draft", "first")
    tagging.tag_tree(str(server.volume), str(server.home / "ada"), 1_000_007)
    assert server.back_up() == "" and server.asked[0] == "mount"
    server.asked.clear()
    return server


def test_restored_files_get_the_layout_of_the_share_and_count_for_its_quota(server):
    shutil.rmtree(server.home / "ada/paper")
    with pytest.raises(Fault, match="the quota there has"):
        server.restore("ada/paper")
    server.restore("ada/paper", replace=True)
    assert (server.home / "ada/paper/draft").read_text() == "first"
    assert server.asked[-2:] == [("lfs", "setstripe", "-c", "2", "-S", "65536"), 1_000_007]
