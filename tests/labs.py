"""A small valid lab that tests bend, and ways to plan it."""

import copy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import yaml
from ansible.plugins.vars import host_group_vars

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Declared
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner import make_plan

ROOT = Path(__file__).parent.parent
DISKS = [f"/dev/disk/by-id/nvme-{letter}" for letter in "ABCD"]
_LAB = {
    "groups": {"nfs_servers": ["store"], "clients": ["spark-01", "spark-02"]},
    "lab_networks": {
        "a": {"vlan": 101, "subnet": "192.0.2.0/24", "mtu": 9000},
        "b": {"vlan": 102, "subnet": "198.51.100.0/24", "mtu": 9000},
    },
    "lab_shares": {
        "models": {"server": "store", "volume": "pool", "mount": "/shared/models"},
        "work": {"server": "store", "volume": "pool", "mount": "/shared/work", "access": "read-write", "quota": "2 TB"},
    },
    "store": {
        "lab_links": [
            {"interface": "ens1", "network": "a", "address": "192.0.2.1"},
            {"interface": "ens2", "network": "b", "address": "198.51.100.1"},
        ],
        "lab_volumes": {"pool": {"mount": "/srv/pool", "raid": 5, "disks": DISKS, "disk_size": "4 TB"}},
    },
    "spark-01": {"lab_links": [{"interface": "eth1", "network": "a"}], "lab_nfs": {"transport": "rdma"}},
    "spark-02": {"lab_links": [{"interface": "eth1", "network": "b"}]},
}
# The changes that cable that lab to a switch.
SWITCHED = {
    "groups/switches": ["core"],
    "core/lab_switch": {"os": "enterprise", "model": "Z9864F-ON", "breakouts": {1: "8x100G", 2: "2x400G"}},
    "store/lab_links/0/port": "core:2/1",
    "store/lab_links/1/port": "core:2/2",
    "spark-01/lab_links/0/port": "core:1/1",
    "spark-02/lab_links/0/port": "core:1/2",
}


def _target(host, role, number):
    device = f"/dev/disk/by-id/nvme-{host}-{number}"
    return {"mount": f"/srv/t{number}", "device": device, "disk_size": "1 TB", "beegfs": {"role": role, "id": number}}


# The changes that add BeeGFS, with a share for both desktops.
BEEGFS = {
    "groups/beegfs_mgmt": ["bee-51"],
    "groups/beegfs_meta": ["bee-51"],
    "groups/beegfs_storage": ["bee-51", "bee-52"],
    "lab_beegfs": {"network": "a"},
    "lab_shares/fast": {"type": "beegfs", "mount": "/shared/fast", "writers": ["spark-01"]},
    "spark-02/lab_links": [{"interface": "eth1", "network": "a"}],
    "bee-51": {
        "lab_links": [{"interface": "eth1", "network": "a"}],
        "lab_beegfs_id": 1,
        "lab_volumes": {"meta": _target(51, "meta", 1), "a": _target(51, "storage", 101)},
    },
    "bee-52": {
        "lab_links": [{"interface": "eth1", "network": "a", "tagged": True}],
        "lab_beegfs_id": 2,
        "lab_volumes": {"b": _target(52, "storage", 202), "a": _target(52, "storage", 201)},
    },
}


def lake(*shapes):
    """The changes that add MinIO, with a pool for each pair of hosts and drives on each."""
    changes, pools, count = {}, [], 0
    for hosts, drives in shapes:
        pools.append({"hosts": [f"lake-{count + number}" for number in range(1, hosts + 1)]})
        for name in pools[-1]["hosts"]:
            count += 1
            changes[f"{name}/lab_links"] = [{"interface": "eth1", "network": "a", "address": f"192.0.2.{100 + count}"}]
            changes[f"{name}/lab_drives"] = [f"/dev/disk/by-id/nvme-{name}-{slot}" for slot in range(drives)]
    servers = [name for pool in pools for name in pool["hosts"]]
    return changes | {"groups/minio_servers": servers, "lab_minio": {"network": "a", "pools": pools}}


def lab(changes=None):
    """`changes` maps paths such as `store/lab_links/0/address` to new values."""
    values = copy.deepcopy(_LAB)
    for path, value in (changes or {}).items():
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("/"))
        place = values
        for part in parents:
            place = place[part] if isinstance(place, list) else place.setdefault(part, {})
        place[last] = copy.deepcopy(value)
    return values


def _parts(values):
    shared = {key: value for key, value in values.items() if key.startswith("lab_")}
    hosts = {name: values.get(name, {}) for members in values["groups"].values() for name in members}
    return shared, hosts


def planned(values):
    shared, hosts = _parts(values)
    problems = Problems()
    declared = Declared({**values["groups"], "all": list(hosts)}, shared, hosts, platforms=values.get("platforms", {}))
    parsed, plan = make_plan(declared, problems)
    return parsed, plan, problems


def plan(changes=None):
    _, result, problems = planned(lab(changes))
    assert problems.errors == []
    return result


def said(problems):
    return " ".join(f"{each.path}: {each.message}" for each in problems)


def write(folder, changes=None):
    """The lab as an inventory folder."""
    values = lab(changes)
    shared, hosts = _parts(values)
    groups = {group: {"hosts": dict.fromkeys(members)} for group, members in values["groups"].items()}
    files = {"hosts.yml": groups, "group_vars/all/lab.yml": shared}
    for name, content in (files | {f"host_vars/{host}.yml": own for host, own in hosts.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False))
    return folder


def as_a_new_process():
    """Ansible remembers which files of variables it found under a path, even a relative one such as `lab`."""
    return mock.patch.multiple(host_group_vars, CANONICAL_PATHS={}, FOUND={}, NAK=set())


def command(program, *arguments, **options):
    words = [Path(sys.executable).with_name(program), *arguments]
    return subprocess.run(words, input="", capture_output=True, text=True, timeout=600, check=False, **options)
