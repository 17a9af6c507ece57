"""A desktop's key ends when it is retired, and it gets a new one with no server in the run."""

DESKTOP, KEY = "spark-03", "/etc/mountwright/cephfs/host.key"
UNIT = "/etc/systemd/system/shared-work.mount"
KEEP_A_MOUNT = f"""
    cp {KEY} /root/kept.key
    sed -n 's/^What=//p' {UNIT} >/root/source
    sed -n 's|{KEY}|/root/kept.key,noshare,mount_timeout=30|; s/^Options=//p' {UNIT} >/root/options
    mkdir -p /run/kept /run/again
    mount -t ceph "$(cat /root/source)" /run/kept -o "$(cat /root/options)"
    echo before >/run/kept/from-03 && sync /run/kept/from-03
"""


def retired(lab):
    lab["hosts"][DESKTOP].update(lab_state="retired")


def test_a_retired_desktop_loses_its_mounts_and_a_copy_of_its_key_is_worthless(twin):
    desktop, other = twin.host(DESKTOP), twin.host("spark-02")
    desktop.check_output("sh -ec %s", KEEP_A_MOUNT)
    result = twin.mountwright("retire", DESKTOP, change=retired)
    assert any("revoke the key" in each["change"] for each in result["changes"]), result["failures"]

    again = 'mount -t ceph "$(cat /root/source)" /run/again -o "$(cat /root/options)"'
    assert desktop.run("sh -c %s", again).rc != 0
    # Several times, since its kernel connects anew after the first refusal.
    write = "for n in 1 2 3; do timeout -s KILL 20 sh -c 'echo after >/run/kept/late' && exit; sleep 10; done; exit 1"
    assert desktop.run("sh -c %s", write).rc == 1
    assert other.check_output("cd /shared/work; test ! -e late && cat from-03 && rm from-03") == "before"
    assert result["exit"] == 0, result["failures"]
    assert ("/shared" in desktop.file("/proc/mounts").content_string, desktop.file(KEY).exists) == (False, False)


def test_reinstated_and_reinstalled_it_gets_its_mounts_in_a_run_of_its_own(twin):
    twin.reinstall(DESKTOP)
    result = twin.mountwright("apply", f"--limit={DESKTOP}", change=without_the_first_monitor)
    assert result["exit"] == 0, result["failures"]
    assert {each["host"] for each in result["changes"]} == {DESKTOP}
    assert twin.as_user(DESKTOP, "echo back >/shared/people/ada/back", 20001, 20001).rc == 0
    assert twin.host("spark-02").check_output("cat /shared/people/ada/back") == "back"
    assert twin.host(DESKTOP).check_output(f"cat {KEY}") not in str(result)


def without_the_first_monitor(lab):
    """Its SSH fails, as if it were down. To really stop it would cost the twin minutes of recovery."""
    lab["hosts"]["ceph-1"].update(ansible_ssh_executable="false")
