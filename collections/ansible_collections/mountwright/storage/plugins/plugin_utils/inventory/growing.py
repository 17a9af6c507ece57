"""Which volume `grow` is asked for."""

from collections.abc import Sequence

from ...module_utils.core.plan.ceph import CephCluster
from ...module_utils.core.plan.lab import Plan
from ..core.problems import Problems, show, suggest

VARIABLE = "lab_grow"


def find_volume(plan: Plan, named: list[str], hosts: Sequence[str], problems: Problems) -> dict[str, str]:
    """Its `host` and `name`; nothing if it cannot be grown."""
    if len(named) != 1:
        problems.error(VARIABLE, "a run takes exactly one volume", f"Name it with -e {VARIABLE}=VOLUME.", found=named)
        return {}
    (asked,) = named
    known = [(host, name) for host, planned in plan["hosts"].items() for name in planned["volumes"]]
    found = [(host, name) for host, name in known if asked in (name, f"{host}:{name}")]
    if not found and (cluster := plan["ceph"]) and _is_of_ceph(asked, cluster):
        fix = "Add disks to a server's `lab_drives`, or raise a share's `quota`, and run `mountwright apply`."
        problems.error(VARIABLE, "Ceph has no volumes", fix, found=asked)
        return {}
    pools = [(host, pool) for host, each in plan["hosts"].items() if each["lustre"] for pool in each["lustre"]["pools"]]
    if not found and any(asked in (pool["volume"], f"{host}:{pool['volume']}") for host, pool in pools):
        fix = "Add another target and run `apply`, which clients need not stop for. See docs/lustre.md."
        problems.error(VARIABLE, "this is a Lustre target, whose pool is not reshaped", fix, found=asked)
        return {}
    if not found:
        fix = suggest(asked, {name for _, name in known}, "Name one of a server's `lab_volumes`.")
        problems.error(VARIABLE, "there is no such volume", fix, found=asked)
        return {}
    host, name = found[0]
    if len(found) > 1:
        fix = f"Put the server in front, as in {show(f'{host}:{name}')}."
        problems.error(VARIABLE, "several servers have a volume of this name", fix, found=asked)
    elif plan["hosts"][host]["volumes"][name]["existing"]:
        problems.error(VARIABLE, "an `existing` volume is never changed", "Grow it with its own tools.", found=asked)
    elif plan["hosts"][host]["staged"]:
        problems.error(VARIABLE, f"{host} is only staged, so it has no volumes yet", "Run site.yml.", found=asked)
    elif host not in hosts:
        problems.error("--limit", f"it leaves out {host}, which has the volume", "Remove it.")
    else:
        return {"host": host, "name": name}
    return {}


def _is_of_ceph(asked: str, cluster: CephCluster) -> bool:
    disks = [disk for server in cluster["servers"].values() for disk in server["disks"]]
    shares = [folder["share"] for folder in cluster["folders"]]
    return asked.rpartition(":")[2] in ("ceph", *cluster["servers"], *shares) or asked.endswith(tuple(disks))
