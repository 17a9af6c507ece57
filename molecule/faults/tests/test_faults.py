"""Each test starts from the lab that the one before it left."""


def test_a_changed_option_waits_for_a_busy_mount_and_then_reaches_it(twin, said):
    def retune(lab):
        lab["hosts"]["spark-02"]["lab_nfs"] |= {"nconnect": 2, "read_ahead": "4 MiB"}

    client = twin.host("spark-02")
    client.check_output("systemd-run --unit=training --working-directory=/shared/models sleep 900")
    busy = twin.mountwright("apply", "--limit=spark-02", "--tags=mounts", change=retune)
    assert "/shared/models must be unmounted for its new options, but is in use by sleep (PID" in said(busy)
    assert client.service("training").is_running
    assert client.check_output("findmnt -n -t nfs4 -o OPTIONS").count("nconnect=4") == 3

    client.check_output("systemctl stop training")
    assert twin.mountwright("apply", "--limit=spark-02", "--tags=mounts", change=retune)["exit"] == 0
    assert client.check_output("findmnt -n -t nfs4 -o OPTIONS").count("nconnect=2") == 3
    device = client.check_output("findmnt -rn -t nfs4 -o MAJ:MIN /shared/models")
    assert client.file(f"/sys/class/bdi/{device}/read_ahead_kb").content_string == "4096\n"


def test_a_removed_share_is_withdrawn_with_its_data_kept_and_no_restart(twin, store):
    started = store.check_output("systemctl show nfs-server -p InvocationID")
    store.check_output("echo kept >/srv/pool/checkpoints/planted")

    removed = twin.mountwright(
        "apply",
        "--tags=shares,mounts",
        "--leave-behind=checkpoints",
        change=lambda lab: lab["vars"]["lab_shares"].pop("checkpoints"),
    )
    assert removed["exit"] == 0, removed["failures"]
    assert "checkpoints" not in store.check_output("exportfs")
    assert "checkpoints" not in twin.host("spark-01").file("/proc/mounts").content_string
    assert store.check_output("systemctl show nfs-server -p InvocationID") == started

    # With the firewall on from here, the new mounts of the next test prove that its ports are open.
    store.check_output("ufw allow 22/tcp && ufw --force enable")
    assert twin.mountwright("apply", "--tags=shares,mounts")["exit"] == 0
    assert store.check_output("ufw status").count("# mountwright") == 6
    assert twin.as_user("spark-02", "cat /shared/checkpoints/planted").stdout == "kept\n"


def test_missing_rdma_is_named_and_only_fallback_accepts_it(twin, rows, said):
    def allow_fallback(lab):
        lab["hosts"]["spark-01"]["lab_nfs"]["fallback"] = True

    client = twin.host("spark-01")
    client.check_output("umount -a -t nfs4 && sleep 3 && rdma link delete rxe1")
    assert "Missing device" in said(twin.mountwright("apply", "--limit=spark-01", "--tags=mounts"))

    fallen = twin.mountwright("apply", "--limit=spark-01", "--tags=mounts,verify", change=allow_fallback)
    assert fallen["exit"] == 0, fallen["failures"]
    assert "over TCP, not RDMA" in rows(fallen, "warning")["mount", "/shared/models"]

    client.check_output("rdma link add rxe1 type rxe netdev enp1s0f0np0")
    assert twin.mountwright("apply", "--limit=spark-01", "--tags=mounts", change=allow_fallback)["exit"] == 0
    assert "proto=rdma" in client.check_output("findmnt -n -t nfs4 -o OPTIONS /shared/models")


def test_the_management_link_and_a_claimed_interface_are_left_alone(twin, store, fingerprint, said):
    def add_management(lab):
        """A new link, since moving one that clients use is refused before the links are looked at."""
        lab["vars"]["lab_networks"]["rail-c"] = {"subnet": "203.0.113.0/24"}
        lab["hosts"]["store"]["lab_links"].append({"interface": "mgmt0", "network": "rail-c", "address": "203.0.113.1"})

    claim = "network: {version: 2, ethernets: {cx7: {match: {name: ens1np0}}}}"
    store.check_output("echo %s >/etc/netplan/40-cx7.yaml", claim)
    before = fingerprint("store").splitlines()[:-3]
    refused = twin.mountwright("apply", "--limit=store", "--tags=links", change=add_management)
    assert fingerprint("store").splitlines()[:-3] == before
    store.check_output("rm /etc/netplan/40-cx7.yaml")
    assert "mgmt0 is left as it is, because Ansible came in by it" in said(refused)
    assert "/etc/netplan/40-cx7.yaml configures ens1np0 too" in said(refused)


def test_a_dead_server_is_a_fault_and_hangs_nothing(twin, store, rows):
    store.check_output("ip link set vlan102 down")
    result = twin.mountwright("verify", "--limit=spark-02")
    store.check_output("ip link set vlan102 up")
    assert result["exit"] == 1
    assert {("frames", "198.51.100.1"), ("mount", "/shared/models")} <= set(rows(result, "fault"))
