"""One setting, and the administrator learns of a dead disk. Mail server and webhook run on the server's loopback."""

import sweep
from leaks import MARK, Watched, left_on, play
from mountwright.locations import PROJECT
from mountwright.twin.blueprint import disk_path

RECEIVED = "/var/tmp/received"
SETTINGS = {"notify": ["prof@lab.example", "http://127.0.0.1:18080/hook/s3cr3t"], "smtp": "localhost:12525"}


def test_a_run_sends_a_test_message_by_mail_and_to_a_webhook(twin, store):
    twin.put(PROJECT / "tests/receivers.py", "store-1", "/opt/receivers.py")
    store.check_output(f"systemd-run python3 /opt/receivers.py {RECEIVED} 12525 18080")
    twin.edit(lambda lab: lab["vars"].update(lab_monitoring=SETTINGS))
    result = twin.mountwright("apply", "--tags=monitoring", "--limit=store-1", "--diff")
    assert result["exit"] == 0, result["failures"]
    received = store.file(RECEIVED).content_string
    assert "To: prof@lab.example" in received and '"alertname":"TestMessage"' in received
    assert "s3cr3t" not in str(result) + store.check_output("cat /var/log/mountwright-history/history.jsonl")
    assert twin.as_user("store-1", "grep -rs s3cr3t /etc /run/credentials /var/lib/mountwright*").stdout == ""
    assert twin.mountwright("apply", "--tags=monitoring", "--limit=store-1")["changes"] == []


def test_a_failed_disk_reaches_the_administrator(twin, store, eventually):
    disk = disk_path(twin.blueprint.guest("store-1").disks[0])
    array = store.check_output("findmnt -no SOURCE /srv/pool")
    store.check_output(f"mdadm {array} --fail {disk}")
    eventually(lambda: '"alertname":"ArrayDegraded"' in store.file(RECEIVED).content_string, 400)
    eventually(lambda: "ArrayDegraded" in store.run(f"grep ^Subject: {RECEIVED}").stdout, 60)
    store.check_output(f"mdadm {array} --remove {disk} --add {disk}")
    store.run(f"mdadm --wait {array}")


def test_the_verb_sends_another(twin, store, rows):
    before = store.file(RECEIVED).content_string.count('"receiver":"test"')
    assert ("monitoring", "notifications") in rows(twin.mountwright("notify"), "ok")
    assert store.file(RECEIVED).content_string.count('"receiver":"test"') > before


def test_neither_a_webhook_nor_the_relays_password_shows(twin, store):
    password = sweep.planted()["lab_smtp_password"]
    twin.edit(lambda lab: lab["vars"].update(lab_monitoring=sweep.MONITORING, lab_smtp_password=password))
    assert play(twin, "site", "--tags=monitoring", "--limit=store-1", inside=["store-1"]).leaks() == set()
    assert password in store.file("/etc/mountwright/monitoring/alertmanager.yml").content_string
    run = Watched("mountwright", "notify", "-i", twin.inventory)
    assert (run.code, run.leaks()) == (0, set()), run.output
    assert left_on(twin, "store-1", [MARK]) == set()
