TOS = "/sys/kernel/config/rdma_cm/rxe1/ports/1/default_roce_tos"


def test_a_wrong_vlan_breaks_the_mount_and_a_run_repairs_it(twin, rows):
    switch = twin.switch("core")
    switch.table("VLAN")["Vlan102"] = {"vlanid": "102"}
    switch.running["VLAN_MEMBER"]["Vlan102|Ethernet0"] = switch.running["VLAN_MEMBER"].pop("Vlan101|Ethernet0")
    switch.commit()
    faults = rows(twin.mountwright("verify", "--limit=core,spark-01"), "fault")
    assert ("mount", "/shared/work") in faults
    assert "VLAN 102 untagged, not VLAN 101 untagged" in faults["port", "1/1 (Ethernet0)"]

    assert twin.mountwright("apply", "--limit=core", "--disrupt=core:1")["exit"] == 0
    assert twin.as_user("spark-01", "touch /shared/work/again").succeeded


def test_the_hosts_own_lldp_frame_names_a_cable_in_the_wrong_port(twin, rows):
    switch = twin.switch("core")
    cables = switch.load("cables", None)
    switch.store("cables", [cable | {"child": 3} if cable["host"] == "spark-01" else cable for cable in cables])
    switch.store("heard", {})
    twin.mountwright("apply", "--limit=spark-01", "--tags=links")
    faults = rows(twin.mountwright("verify", "--limit=core"), "fault")
    switch.store("cables", cables)
    assert faults == {("port", "1/1 (Ethernet0)"): "The cable of spark-01 enp1s0f0np0 is in port 1/3; move it to 1/1."}


def test_roce_settings_come_back_after_a_reboot_and_go_with_the_setting(twin, rows, eventually):
    twin.reboot("spark-01")
    client = twin.host("spark-01")
    # An emulated udev may announce the NIC only after the boot has ended.
    eventually(lambda: client.run("systemctl is-active mountwright-roce-enp1s0f0np0").succeeded, 300)
    assert "ordering cycle" not in client.check_output("journalctl --boot _PID=1")
    assert client.check_output(f"cat {TOS} /run/dcb/enp1s0f0np0.*").split() == ["106", "[26,3],[48,6]", "3"]
    assert " 3:1 " in client.check_output("dcb ets show dev enp1s0f0np0 prio-tc")
    client.check_output(f"echo 0 >{TOS}")
    assert "ToS 106" in rows(twin.mountwright("verify", "--limit=spark-01"), "fault")["roce", "enp1s0f0np0"]

    def lossy(lab):
        lab["hosts"]["core"]["lab_switch"]["roce"] = False

    assert twin.mountwright("apply", "--limit=spark-01", "--tags=links", change=lossy)["exit"] == 0
    left = client.check_output("find /run/dcb /etc/systemd/system -name '*enp1s0f0np0*' -not -type d")
    assert left == "/run/dcb/ets-enp1s0f0np0"  # the traffic classes, which last until the next boot
