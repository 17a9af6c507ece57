import json


def hold_back(twin):
    def change(lab):
        (twin.folder / "held_back.json").write_text(json.dumps(lab["hosts"]["node-3"].pop("lab_volumes")))
        del lab["children"]["beegfs_storage"]["hosts"]["node-3"]

    twin.edit(change)


def test_check_mode_predicts_the_file_system_and_makes_nothing(twin, fingerprint):
    hold_back(twin)
    before = fingerprint("node-1")
    result = twin.mountwright("apply", "--check", "--diff")
    assert result["exit"] == 0, result["failures"]
    changes = {change["change"] for change in result["changes"]}
    assert "make the database of a new file system, if all targets are empty" in changes
    assert "initialise storage target 201 at /srv/a, if it is empty" in changes
    assert "mount share work at /shared/work" in changes
    assert fingerprint("node-1") == before
    assert not twin.inventory.with_name(".mountwright").exists()


def test_both_roles_work_alone(twin, build_alone):
    assert twin.mountwright("apply", "--tags=links,volumes")["exit"] == 0
    build_alone("beegfs_server")
    build_alone("beegfs_client")
