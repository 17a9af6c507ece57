import json

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.commands import Output
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import (
    kernel_module,
    mounts,
    targets,
    tool,
    upkeep,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.secrets.kept_secrets import KeptSecrets
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.beegfs import precheck
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.beegfs.credentials import Credentials
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.beegfs.package_files import pick
from labs import BEEGFS, plan

CLUSTER = plan(BEEGFS)["beegfs"]


def survey(database=None, initialised=False, owner=None, has_secret=False):
    seen = {"/srv/a": {"is_initialised": initialised, "is_served": initialised, "file_system": owner}}
    return {"file_system": database, "targets": seen, "has_secret": has_secret, "has_certificate": False}


@pytest.mark.parametrize(
    ("surveys", "words"),
    [
        ({"bee-51": survey(), "bee-52": survey()}, ""),
        ({"bee-51": survey("one", True, "one")}, ""),
        ({"bee-51": survey(), "bee-52": survey(initialised=True)}, "would orphan their files"),
        ({"bee-52": survey(initialised=True)}, ""),
        ({"bee-52": survey()}, "without a check against the database"),
        ({"bee-51": survey()}, "This run lacks bee-52"),
        ({"bee-51": survey("two"), "bee-52": survey(None, True, "one")}, "belong to another file system"),
    ],
)
def test_a_database_is_made_only_beside_empty_targets(surveys, words):
    found = precheck.objection(CLUSTER, surveys) or ""
    assert (words in found, bool(found)) == (True, bool(words))


def test_secrets_are_made_once_and_only_the_manager_gets_a_key(tmp_path):
    own, fresh = Credentials(CLUSTER, KeptSecrets(tmp_path, [])), {"bee-51": survey(), "bee-52": survey()}
    with pytest.raises(Fault, match="bee-52 hold a secret"):
        own.make_missing(Run(), fresh | {"bee-52": survey(has_secret=True)})
    own.make_missing(Run(), fresh)
    first = json.loads(own.sealed("spark-01"))
    with (tmp_path / ".mountwright/beegfs-secret.key").open("a") as file:
        file.write("\r\n")
    own.make_missing(again := Run(), fresh)
    assert (again.changes, json.loads(own.sealed("spark-01"))) == ([], first)
    assert (len(first["secret"]), first["key"]) == (128, "")
    assert "PRIVATE KEY" in json.loads(own.sealed("bee-51"))["key"]


def test_a_target_must_be_empty_or_have_its_ids(tmp_path):
    node = {"role": "storage", "id": 2, "targets": [target := {"id": 201, "path": str(tmp_path)}]}
    assert targets.mismatch(node, target, ["lost+found"]) is None
    assert "holds thesis.tex" in targets.mismatch(node, target, ["thesis.tex"])
    known = {("storage", number): tool.Target("storage", number, 2, "", 0, 0) for number in (201, 202)}
    wiped, dropped = targets.against_registry(node, known)
    assert ("would read as holes" in wiped, "storage target 202, which the inventory lacks" in dropped) == (True, True)
    (tmp_path / "nodeNumID").write_text("2\n")
    (tmp_path / "targetNumID").write_text("201\n")
    assert targets.mismatch(node, target, ["format.conf"]) is None
    assert "put the inventory back" in targets.mismatch(node | {"id": 3}, target, ["format.conf"])
    assert "put the inventory back" in targets.mismatch(node | {"role": "meta"}, target, ["format.conf"])


@pytest.mark.parametrize(("kind", "number"), [(3, {"num_id": 301, "node_type": 3}), ("storage", "s:301")])
def test_both_forms_of_the_target_list_are_read(kind, number):
    row = {"type": kind, "id": number, "node": "s:3", "reachability": "Probably-offline", "consistency": "Good"}
    found = tool.target_from(row | {"space_free": "-", "inodes_free": "12"})
    assert found == tool.Target("storage", 301, 3, "probably-offline", None, 12)


@pytest.mark.parametrize(("fallback", "status"), [(False, "fault"), (True, "warning")])
def test_rdma_that_fell_back_is_a_fault_unless_allowed(monkeypatch, fallback, status):
    listing = "meta_1 [ID: 1]\n   Root: <yes>\n   Connections: RDMA: 1 (192.0.2.1:8005); \n"
    listing += "store_2 [ID: 2]\n   Connections: TCP: 2 (192.0.2.2:8003 [fallback route]); \n"
    monkeypatch.setattr(mounts, "within", lambda *_: None)
    monkeypatch.setattr(mounts, "live", lambda *_: listing)
    found, detail = mounts.transport({"transport": "rdma", "fallback": fallback})
    assert (found, "store_2" in detail, "meta_1" in detail) == (status, True, False)


def test_a_licence_is_installed_and_reloaded_once(monkeypatch, tmp_path):
    """The command is a stand-in here: the library that accepts a licence is not open source."""
    reloads = []

    def call(_, *words):
        reloads.extend(word for word in words if word == "--reload")
        return Output(0, '{"result":2}', "") if reloads else Output(1, "", "Error: no certificate loaded")

    monkeypatch.setattr(tool, "call", call)
    monkeypatch.setattr(upkeep, "LICENCE", tmp_path / "license.pem")
    monkeypatch.setattr(upkeep, "DATABASE", tmp_path)
    monkeypatch.setattr(upkeep.database, "has_current_copy", lambda *_: True)
    cluster = CLUSTER | {"copies": str(tmp_path), "pending": ["spark-06"]}
    upkeep.licence_and_copy(first := Run(), cluster, "")
    assert "pending: spark-06" in first.warnings[0]
    for expected in (2, 0):
        upkeep.licence_and_copy(run := Run(), cluster, "the licence\n")
        assert (len(run.changes), reloads) == (expected, ["--reload"])


def test_the_build_follows_the_rdma_stack():
    packaged, ofed, own = (
        "#OFED_INCLUDE_PATH=/usr/src/ofa_kernel/default/include\n",
        "/lib/modules/6/updates/dkms/ib_core.ko",
        "/lib/modules/6/kernel/ib_core.ko",
    )
    for_ofed = kernel_module.with_stack(packaged, ofed)
    assert for_ofed.endswith("\nOFED_INCLUDE_PATH=/usr/src/ofa_kernel/default/include\n")
    assert (kernel_module.with_stack(for_ofed, ofed), kernel_module.with_stack(for_ofed, own)) == (for_ofed, packaged)


def test_packages_are_picked_by_name_release_and_architecture(tmp_path):
    names = [
        "beegfs-tools-8.4.1-linux.arm64.deb",
        "beegfs-mgmtd_20%3a8.4.1-1_arm64.deb",
        "libbeegfs-license_8.4.1_arm64.deb",
    ]
    for name in [
        *names,
        "beegfs-tools-8.4.1-linux.amd64.deb",
        "beegfs-mgmtd_8.4.10_arm64.deb",
        "beegfs-mgmtd-dbg_8.4.1_arm64.deb",
    ]:
        (tmp_path / name).touch()
    assert [path.name for path in pick(tmp_path, ["beegfs-tools", "beegfs-mgmtd"], "8.4.1", "arm64").values()] == names
    with pytest.raises(Fault, match="no files of beegfs-meta"):
        pick(tmp_path, ["beegfs-meta"], "8.4.1", "arm64")
