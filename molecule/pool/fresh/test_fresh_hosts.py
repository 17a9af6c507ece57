import json

from mountwright.twin.blueprint import disk_path

HOSTS = ("store", "spark-01", "spark-02")


def test_check_mode_predicts_the_build_and_changes_nothing(twin, fingerprint):
    before = [fingerprint(name) for name in HOSTS]
    result = twin.mountwright("apply", "--check", "--diff")
    assert result["exit"] == 0, result["failures"]
    assert [fingerprint(name) for name in HOSTS] == before
    assert any("create RAID 5" in each["change"] for each in result["changes"])
    (twin.folder / "predicted.json").write_text(json.dumps(result["changes"]))


def test_a_disk_with_a_signature_is_refused_and_all_disks_stay_intact(twin, store, fingerprint, said):
    last = disk_path("twin3")
    store.check_output(f"mkdir /tmp/seed && echo thesis >/tmp/seed/planted && mke2fs -q -d /tmp/seed {last}")
    before = fingerprint("store")

    # Consent for another disk does not extend to this one.
    refused = twin.mountwright("apply", "--limit=store", "--tags=volumes", f"--erase={disk_path('twin1')}")
    assert refused["exit"] == 1
    assert f"{last} holds a signature (ext2)" in said(refused)
    assert fingerprint("store") == before
    assert store.check_output(f"debugfs -R 'cat planted' {last}") == "thesis"

    allowed = twin.mountwright("apply", "--limit=store", "--tags=volumes", f"--erase={last}")
    assert allowed["exit"] == 0, allowed["failures"]
    assert [each["change"].split(",")[0] for each in allowed["changes"] if "ERASE" in each["change"]] == [
        f"ERASE {last}"
    ]
