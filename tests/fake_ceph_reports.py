"""A healthy cluster's answers on a fake host, in the shapes that Ceph 18 gave, for tests to spoil."""

import json
from pathlib import Path

from fake_ceph import FSID, IMAGE, make_monitor
from labs import lab, plan, planned, said

VERSION = "ceph version {} (6b0e988052ec84cf2d4a54ff9bbbc5e720b621ad) tentacle (stable)"


def ceph_lab(servers, **more):
    return plan(_changes(servers) | more)


def refusals_of(servers, **more):
    return said(planned(lab(_changes(servers) | more))[2].errors)


def _changes(servers):
    """With a share for both desktops. Each server has one disk."""
    names = [f"ceph-{number}" for number in range(1, servers + 1)]
    changes = {
        "groups/ceph_servers": names,
        "lab_ceph": {"network": "a"},
        "lab_shares/team": {"type": "cephfs", "mount": "/shared/team", "access": "read-write"},
        "spark-02/lab_links": [{"interface": "eth1", "network": "a"}],
    }
    for number, name in enumerate(names, 1):
        drives = [f"/dev/disk/by-id/nvme-{name}-{each}" for each in range(1 if servers > 1 else 3)]
        links = [{"interface": "eth1", "network": "a", "address": f"192.0.2.{200 + number}"}]
        changes[name] = {"lab_links": links, "lab_drives": drives}
    return changes


def uuid_of(osd):
    return f"0b5e77c2-1d4a-4c55-8f0e-{osd:012}"


def healthy(cluster):
    """By the words after `ceph`."""
    servers = cluster["servers"]
    addresses = [server["address"] for server in servers.values() for _ in server["disks"]]
    osds = [
        {"osd": n, "uuid": uuid_of(n), "up": 1, "in": 1, "public_addr": f"{at}:6801/7", "cluster_addr": f"{at}:6803/7"}
        for n, at in enumerate(addresses)
    ]
    redundancy = {key: cluster["replicated"][key] for key in ("size", "min_size")}
    pool = {"pool_name": "lab.data", "crush_rule": 0, "erasure_code_profile": "", **redundancy}
    steps = [{"op": "take", "item": -1}, {"op": "chooseleaf_firstn", "num": 0, "type": cluster["failure_domain"]}]
    monitors = [{"name": name, "public_addr": f"{servers[name]['address']}:6789/0"} for name in cluster["monitors"]]
    return {
        "status": {
            "quorum_names": list(cluster["monitors"]),
            "pgmap": {"pgs_by_state": [{"state_name": "active+clean", "count": 9}], "num_pgs": 9},
            "fsmap": {"by_rank": [{"rank": 0, "name": "lab.a", "status": "up:active"}], "up:standby": 1},
            "mgrmap": {"available": True, "num_standbys": 1},
        },
        "health detail": {"status": "HEALTH_OK", "checks": {}, "mutes": []},
        "osd dump": {
            "flags_set": ["pglog_hardlimit", "sortbitwise"],
            "full_ratio": 0.95,
            "nearfull_ratio": 0.85,
            "pools": [pool],
            "osds": osds,
        },
        "osd crush rule dump": [{"rule_id": 0, "steps": [*steps, {"op": "emit"}]}],
        "osd df": {"nodes": [{"name": f"osd.{each['osd']}", "kb": 2**20, "kb_used": 2**17} for each in osds]},
        "df": {
            "stats": {"total_bytes": 4000, "total_used_raw_bytes": 330},
            "pools": [{"name": "lab.data", "stats": {"stored": 100, "max_avail": 1100}}],
        },
        "mon dump": {"mons": monitors},
        "versions": {"overall": {VERSION.format("20.2.4"): 9}},
        "orch host ls": [{"addr": each["address"], "hostname": name, "status": ""} for name, each in servers.items()],
        "orch ls": [
            {"service_name": "mon", "service_type": "mon"},
            {"service_name": "osd.default", "unmanaged": True, "spec": {"data_devices": {"paths": ["/dev/sdb"]}}},
        ],
    }


def make_server(host, cluster):
    """Returns what the cluster says, which a test may change."""
    make_monitor(host)
    server, said = cluster["servers"][host.name], healthy(cluster)
    if host.name not in cluster["monitors"]:
        Path("/etc/ceph/ceph.client.admin.keyring").unlink()
    own = [each for each in said["osd dump"]["osds"] if each["public_addr"].startswith(f"{server['address']}:")]
    for name in [*(f"{each}.{host.name}" for each in server["services"]), *(f"osd.{each['osd']}" for each in own)]:
        for file, text in {"unit.run": "", "unit.image": IMAGE, "keyring": f"[{name}]\n\tkey = k\n"}.items():
            host.write(f"/var/lib/ceph/{FSID}/{name}/{file}", text)
        host.active.add(f"ceph-{FSID}@{name}.service")
    host.enabled |= {"ceph.target", f"ceph-{FSID}.target"}
    Path("/dev/disk/by-id").mkdir(parents=True, exist_ok=True)
    for disk, osd in zip(server["disks"], own, strict=True):
        node, volume = f"nvme{osd['osd']}n1", f"ceph--1--2-osd--block--{osd['uuid'].replace('-', '--')}"
        host.write(f"/dev/{node}")
        Path(disk).symlink_to(f"/dev/{node}")
        host.write(f"/sys/class/block/{node}/holders/dm-{osd['osd']}/dm/name", f"{volume}\n")
    for words in said:
        host.answer(f"ceph {words}", lambda words=words: json.dumps(said[words]))
    for service in ("mon", "osd", "mds"):
        host.answer(f"ceph {service} ok-to-stop", "")
    host.answer("ping", "")
    return said
