def test_check_mode_predicts_the_store_and_makes_nothing(twin, fingerprint):
    before = fingerprint("lake-1")
    result = twin.mountwright("apply", "--check", "--diff")
    changes = {change["change"] for change in result["changes"] if change["host"] == "lake-1"}
    assert result["exit"] == 0, result["failures"]
    assert {"add the user minio", "stage /etc/mountwright/minio/config.yaml", "start MinIO"} <= changes
    assert fingerprint("lake-1") == before
    assert not twin.inventory.with_name(".mountwright").exists()
