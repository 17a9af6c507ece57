"""Which of a lab's clients its twin keeps."""

from typing import Any

from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner import Plan
from mountwright.twin.shrink_archive import SmallArchive


def pick_clients(lab: Lab, plan: Plan, machines: bool) -> list[str]:
    """Few clients that between them have every network, transport, share and kind of access."""
    traits = {name: _traits(lab, plan["hosts"][name], machines) for name in lab.group("clients")}
    servers = [
        *lab.group("nfs_servers"),
        *(plan["beegfs"].get("servers", ()) if machines else ()),
        *SmallArchive(lab, plan).hosts,
    ]
    picked = [name for name in traits if name in servers]
    missing = set().union(*traits.values()).difference(*(traits[name] for name in picked))
    while missing:
        picked.append(max(traits, key=lambda name: len(traits[name] & missing)))
        missing -= traits[picked[-1]]
    return sorted(picked)


def _traits(lab: Lab, host: dict[str, Any], machines: bool) -> set[tuple[object, ...]]:
    found: set[tuple[object, ...]] = set()
    for mount in host["mounts"]:
        if mount["type"] == "beegfs":
            found |= set() if mount["pending"] or not machines else {(mount["share"], "rw" in mount["options"])}
        elif not lab.shares[mount["share"]].source:
            transport = [option for option in mount["options"] if option.startswith(("proto=", "vers="))]
            found |= {(mount["source"].partition(":")[0], *transport), (mount["share"], "rw" in mount["options"])}
    found |= {("minio",)} if host["minio_client"] else set()
    if tools := host["labdata"]:
        found |= {("labdata", (tools["archive"] or {}).get("writes"), bool(tools["drains"]))}
    return found and found | {(link["network"], link["tagged"]) for link in host["links"]}
