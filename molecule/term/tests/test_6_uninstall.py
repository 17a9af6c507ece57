"""Leaving: all of ours goes, the data stays, and the printed lines reach it after a boot."""

LEFT = "grep -rl '^# Written by Mountwright' /etc; find /etc /usr/local /opt -name '*mountwright*' -o -name labdata"
STAYS = {"/etc/netplan/70-mountwright.yaml", "/etc/sudoers.d/mountwright", "/etc/cloud/cloud.cfg.d/99-mountwright.cfg"}
STAYS |= {"/etc/ssh/sshd_config.d/mountwright-people.conf"}


def printed(text, heading):
    block = next(each for each in text.split("\n\n") if each.startswith(heading))
    return [line.strip() for line in block.splitlines()[1:]]


def test_a_server_alone_and_a_busy_desktop_are_refused(twin, said):
    assert "would lose its shares" in said(twin.mountwright("uninstall", "store-1", "--yes"), "errors")
    desktop = twin.host("spark-02")
    desktop.check_output("systemd-run --unit=job --uid=prof --working-directory=/shared/people/prof sleep 600")
    assert "is in use by sleep" in said(twin.mountwright("uninstall", "spark-02", "--yes"))
    desktop.check_output("systemctl is-active job && systemctl stop job")


def test_the_whole_lab_is_uninstalled_and_its_data_mounted_by_hand(twin, store):
    assert twin.as_user("spark-02", "echo thesis >/shared/people/prof/thesis", 20001, 20001).succeeded
    result = twin.mountwright("uninstall", "clients", "store-1", "--yes")
    assert result["exit"] == 0, result["failures"]
    for name in ("store-1", "spark-02", "spark-03"):
        assert set(twin.host(name).run(LEFT).stdout.split()) <= STAYS
        units = twin.host(name).check_output("systemctl list-units --state=active --plain --full").splitlines()
        # The empty slice of a template's instances lasts until the next boot.
        assert [unit for unit in units if "mountwright" in unit and ".slice" not in unit] == []
    sshd = twin.host("spark-02").check_output("mkdir -p /run/sshd; sshd -T -C user=prof,host=localhost,addr=127.0.0.1")
    assert "passwordauthentication no" in sshd.lower() and "mountwright" not in sshd
    again = twin.mountwright("uninstall", "clients", "store-1", "--yes")
    assert (again["changes"], again["by_hand"]) == ([], result["by_hand"])

    for line in printed(result["by_hand"]["store-1"], "Volumes stay mounted"):
        store.check_output("echo %s >>/etc/fstab", line)
    twin.reboot("store-1")
    store.check_output("systemctl start srv-pool.mount")
    for line in printed(result["by_hand"]["store-1"], "To export the shares"):
        store.check_output(line)
    for line in printed(result["by_hand"]["spark-02"], "To mount the shares"):
        twin.host("spark-02").check_output(line)
    assert twin.as_user("spark-02", "cat /shared/people/prof/thesis", 20001, 20001).stdout == "thesis\n"
