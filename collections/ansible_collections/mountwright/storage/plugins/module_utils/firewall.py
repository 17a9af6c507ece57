"""Our own rules in ufw, known by their comment."""

from __future__ import annotations

import re

from .commands import execute
from .faults import raise_all
from .nfs_options import NFS_PORT, RDMA_PORT
from .run import Run

# Hardware RoCE passes the firewall by; Soft-RoCE (4791) and iWARP do not.
_RDMA_PORTS = (("4791", "udp"), (str(RDMA_PORT), "tcp"))


def wanted_rules(subnets: list[str], rdma: bool) -> set[str]:
    ports = [(str(NFS_PORT), "tcp"), *(_RDMA_PORTS if rdma else ())]
    return {f"allow from {subnet} to any port {port} proto {proto}" for subnet in subnets for port, proto in ports}


def _added_rules() -> dict[str, str]:
    """Each rule with its comment."""
    return dict(re.findall(r"^ufw (.*?)(?: comment '(.*)')?$", execute("ufw", "show", "added").text, re.MULTILINE))


def converge(run: Run, subnets: list[str], rdma: bool) -> None:
    wanted, added = wanted_rules(subnets, rdma), _added_rules()
    for rule in sorted(wanted - set(added)):
        run.command(f"ufw {rule}", "ufw", *rule.split(), "comment", "mountwright")
    for rule in sorted(set(added) - wanted):
        if added[rule] == "mountwright":
            run.command(f"ufw delete {rule}", "ufw", "delete", *rule.split())
    if run.changes and not run.check_mode:
        raise_all(f"ufw did not keep the rule `{rule}`." for rule in sorted(wanted - set(_added_rules())))
