"""There is no failover, so each of Lustre's servers is needed."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding, finding
from ...core.wording import for_some
from . import zfs


def findings(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    system = clusters["lustre"]["file_system"] if clusters["lustre"] else None
    if not system or not plan["lustre"] or plan["name"] not in system["servers"]:
        return
    jobs = for_some("Jobs on", [grant["host"] for grant in system["grants"]]) if system["grants"] else "Jobs"
    effect = f"{jobs} wait, and go on once the targets are back and have recovered."
    yield finding("outage", "Lustre", f"There is no failover for its targets. {effect}")
    for name in sorted({pool["name"] for pool in plan["lustre"]["pools"]}.intersection(zfs.imported())):
        status = zfs.status(name)
        if status.scan.startswith("resilver in progress"):
            yield finding("refusal", "Lustre", f"The pool {name} is copying onto a disk. Let it finish.")
        elif status.state == "DEGRADED":
            yield finding("refusal", "Lustre", f"The pool {name} is degraded. Replace its disk first.")
