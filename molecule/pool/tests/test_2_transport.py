def test_rdma_that_landed_on_tcp_is_caught_and_then_repaired(twin, rows, said):
    client = twin.host("spark-01")
    client.check_output("umount -a -t nfs4 && sleep 3 && mount -t nfs4 -o proto=tcp 192.0.2.1:/srv/pool/models /mnt")

    seen = twin.mountwright("verify", "--limit=spark-01")
    assert seen["exit"] == 1
    assert "runs over TCP, not RDMA" in rows(seen, "fault")["mount", "/shared/models"]
    refused = twin.mountwright("apply", "--limit=spark-01", "--tags=mounts")
    assert "share the connections of /mnt" in said(refused)
    assert client.mount_point("/mnt").exists

    client.check_output("umount /mnt")
    assert twin.mountwright("apply", "--limit=spark-01", "--tags=mounts")["exit"] == 0
    assert "proto=tcp" not in client.check_output("findmnt -t nfs4")
