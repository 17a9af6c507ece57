"""BeeGFS has no mirrors here, so each of its servers is needed."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding, finding
from ...core.wording import for_some


def findings(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    if (cluster := clusters["beegfs"]) and plan["name"] in cluster["servers"]:
        clients = for_some("Jobs on", cluster["clients"]) if cluster["clients"] else "Jobs"
        effect = f"{clients} wait, and get I/O errors if it takes too long."
        yield finding("outage", "BeeGFS", f"The file system stops while it is down. {effect}")
