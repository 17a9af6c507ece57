"""What `status` makes of the hosts' results."""

import json

import labs
from mountwright.report import status as tables

PARTS = ("checks", "links", "mounts", "volumes", "minio", "beegfs", "ceph", "lustre", "archive", "campus", "notes")
OFF = {"checks": [{"check": "power", "subject": "desktop", "status": "off", "detail": "no answer"}]}


def check(kind, subject, status="ok", detail="fine"):
    return {"check": kind, "subject": subject, "status": status, "detail": detail}


def seen(identity, **parts):
    nothing = {part: [] for part in PARTS}
    return {"status": {"kernel": "6.8", **nothing, "machine_id": identity, "host_keys": [f"key-{identity}"], **parts}}


def lines(done):
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_each_system_has_its_table_and_alike_hosts_share_a_row(mountwright, hosts_return, tmp_path):
    desktop = {
        "links": [{"device": "eth1", "speed": 200_000, "status": "ok", "detail": ""}],
        "mounts": [{"path": "/shared/work", "transport": "rdma", "status": "ok", "detail": ""}],
        "checks": [check("roce", "eth1", "unchecked", "no tool")],
    }
    server = seen(
        "a",
        volumes=[{"name": "pool", "free_bytes": 2**40, "size_bytes": 2**41, "status": "ok", "detail": "in sync"}],
        minio=[
            check("minio", "servers", detail="4 of 4"),
            check("minio", "drives", "warning"),
            check("minio", "layout"),
        ],
        beegfs=[check("beegfs", "targets", detail="3 online"), check("beegfs", "service")],
        archive=[check("archive", "space", detail="2 TB free"), check("archive", "service")],
    )
    hosts_return(**{"store": server, "spark-01": seen("b", **desktop), "spark-02": seen("b", **desktop)})
    done = mountwright("status", "-i", labs.write(tmp_path))
    assert done.returncode == 0
    assert [line for line in lines(done) if line.strip("─")] == [
        "Hosts",
        "Hosts State Not checked Links Transport Mounts Kernel",
        "spark-01, spark-02 ok 1 200G RDMA 1 of 1 6.8",
        "store ok 6.8",
        "Volumes",
        "Server Volume State Free Size Detail",
        "store pool ok 1 TiB 2 TiB in sync",
        "Object store",
        "Hosts Servers Drives Layout",
        "store 4 of 4 warning fine",
        "BeeGFS",
        "Host Subject State Detail",
        "store targets ok 3 online",
        "Archive",
        "Server Drives",
        "store 2 TB free",
        "unchecked on spark-01, spark-02: roce eth1: no tool",
        "spark-01, spark-02 share one SSH host key. Run `rejoin HOST --new-identity` on each.",
        "spark-01, spark-02 share one machine ID. Run `rejoin HOST --new-identity` on each.",
        "This lab has no backup, so what its disks lose is gone. See docs/backup.md.",
    ]


def test_a_system_without_a_summary_has_all_its_checks_listed(mountwright, hosts_return, monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "SYSTEM_NAMES", [*tables.SYSTEM_NAMES, "other"])
    hosts_return(store=seen("a", other=[check("other", "monitors", detail="3 of 3")]))
    assert "store monitors ok 3 of 3" in lines(mountwright("status", "-i", labs.write(tmp_path), "--limit=store"))


def test_a_host_that_was_not_seen_has_every_field_and_a_fault_fails_the_run(mountwright, hosts_return, tmp_path):
    hosts_return(**{"store": seen("a", checks=[check("array", "pool", "fault")]), "spark-01": OFF, "spark-02": "gone"})
    done = mountwright("status", "--json", "-i", labs.write(tmp_path))
    hosts = json.loads(done.stdout)["hosts"]
    nothing = {"kernel": None} | {part: [] for part in PARTS}
    assert (done.returncode, hosts["store"]["state"]) == (1, "fault")
    assert hosts["spark-01"] == {"state": "off", **nothing}
    assert hosts["spark-02"] == {"state": "unreachable", **nothing, "notes": [{"status": "fault", "detail": "gone"}]}


def test_the_ages_of_backups_are_shown(mountwright, hosts_return, tmp_path):
    ages = [check("backup", "work", detail="5 h ago"), check("restore", "work", detail="4 h ago, with 32 files")]
    hosts_return(store=seen("a", checks=ages))
    lab = labs.write(tmp_path, {"lab_backup": {"repository": "rest:https://b.test"}, "lab_shares/models/backup": False})
    shown = lines(mountwright("status", "-i", lab, "--limit=store"))
    assert "store work 5 h ago 4 h ago, with 32 files" in shown
    assert shown[-1] == "These shares have no backup: models."
