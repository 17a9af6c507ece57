"""Ceph's own options: those that follow from the plan, and those of lab_ceph.config."""

from __future__ import annotations

import re
from functools import partial

from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import notes
from .admin import Admin

_AUTOTUNE = "osd osd_memory_target_autotune"
_TUNED = re.compile(r"osd/host:[^/]+ osd_memory_target")


def _wanted(cluster: CephCluster) -> dict[str, str]:
    """By `SECTION NAME`."""
    wanted = {
        "global public_network": cluster["subnet"],
        "global osd_pool_default_size": str(cluster["replicated"]["size"]),
        "global osd_pool_default_min_size": str(cluster["replicated"]["min_size"]),
        # cephadm would rename the image by a digest, which one that was loaded from a file cannot be found by.
        "mgr mgr/cephadm/use_repo_digest": "false",
    }
    if cluster["cluster_subnet"]:
        wanted["global cluster_network"] = cluster["cluster_subnet"]
    if len(cluster["servers"]) == 1:
        wanted["mgr mgr_standby_modules"] = "false"  # so that two managers can share the host
    if 1 in (cluster["replicated"]["size"], cluster["data"]["size"]):
        wanted["global mon_allow_pool_size_one"] = "true"
    for section, values in cluster["config"].items():
        for name, value in values.items():
            wanted[f"{section} {name if '/' in name else name.replace('-', '_').replace(' ', '_')}"] = value
    return wanted


def as_file(cluster: CephCluster) -> str:
    """For the first daemons. A file has no masks and no options of modules, and would take some values apart."""
    sections: dict[str, str] = {}
    for key, value in _wanted(cluster).items():
        section, name = key.split(" ")
        if "/" not in key and not set(value) & set("#;%\\\"'\n"):
            sections[section] = sections.get(section, f"[{section}]\n") + f"{name} = {value}\n"
    return "".join(sections.values())


def live(ceph: Admin) -> dict[str, str]:
    return {_key_of(each): each["value"] for each in ceph.ask("config", "dump")}


def _key_of(option: dict[str, str]) -> str:
    return f"{'/'.join(filter(None, [option['section'], option['mask']]))} {option['name']}"


def converge(run: Run, ceph: Admin, cluster: CephCluster, default_rule: int | None) -> None:
    """An option that an administrator has set is never removed."""
    wanted, noted, found = _wanted(cluster), notes.require(ceph), live(ceph)
    wanted["global osd_pool_default_crush_rule"] = "the new rule" if default_rule is None else str(default_rule)
    given = noted["options"]

    def put(key: str, value: str) -> None:
        given[key] = []  # first, so that it is still ours after a run that ends here
        notes.save(ceph, noted)
        ceph.tell("config", "set", *key.split(" "), f"--value={value}")
        given[key] = [value, live(ceph).get(key, "")]
        notes.save(ceph, noted)

    def remove(key: str) -> None:
        ceph.tell("config", "rm", *key.split(" "))
        del given[key]
        notes.save(ceph, noted)

    if found.get(_AUTOTUNE) == "true" and wanted.get(_AUTOTUNE) == "false":
        # cephadm would leave each host's share of 70% of its memory in force, above any other setting.
        for key in filter(_TUNED.fullmatch, sorted(found.keys() - given.keys())):
            run.do(f"remove cephadm's option {key}", partial(ceph.tell, "config", "rm", *key.split(" ")))
    for key in sorted(given.keys() - wanted.keys()):
        run.do(f"remove the option {key}", partial(remove, key))
    for key, value in wanted.items():
        if given.get(key) != [value, found.get(key, "")]:
            run.do(f"set the option {key} to {value}", partial(put, key, value))
