def test_root_is_squashed(twin):
    twin.host("spark-02").check_output("touch /shared/work/by-root")
    assert twin.host("mds-1").check_output("stat -c %u /mnt/mountwright/lustre/work/by-root") == "65534"
    assert "Permission denied" in twin.host("spark-02").run("touch /shared/people/ada/by-root").stderr


def test_the_server_gives_a_client_only_its_shares_and_as_planned(mount):
    assert mount("/work", "touch /mnt/try/by-hand") == ""
    assert "Read-only file system" in mount("/models", "touch /mnt/try/by-hand")
    assert "Permission denied" in mount("")
    assert "Permission denied" in mount("/.mountwright")
