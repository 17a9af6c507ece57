"""Our own rules in ufw, known by their comment."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..core.commands import execute, installed
from ..core.faults import raise_all
from ..core.files import read
from ..core.run import Run

# Hardware RoCE passes the firewall by; Soft-RoCE (4791) and iWARP do not.
SOFT_ROCE = (4791, "udp")


def is_active() -> bool:
    values = re.findall(r'^enabled="?(\w+)', read("/etc/ufw/ufw.conf").lower(), re.MULTILINE)
    return values[-1:] == ["yes"] and installed("ufw")


def _added_rules() -> dict[str, str]:
    """Each rule with its comment."""
    return dict(re.findall(r"^ufw (.*?)(?: comment '(.*)')?$", execute("ufw", "show", "added").text, re.MULTILINE))


def keep_if_active(run: Run, subnets: list[str], ports: Sequence[tuple[int | str, str]], comment: str) -> None:
    if not is_active():
        return
    sources = [re.sub(r"^([\d.]+)/32$|/128$", r"\1", subnet) for subnet in subnets]  # as ufw shows them
    wanted = {f"allow from {source} to any port {port} proto {proto}" for source in sources for port, proto in ports}
    added = _added_rules()
    for rule in sorted(wanted - set(added)):
        run.command(f"ufw {rule}", "ufw", *rule.split(), "comment", comment)
    for rule in sorted(set(added) - wanted):
        if added[rule] == comment:
            run.command(f"ufw delete {rule}", "ufw", "delete", *rule.split())
    if wanted - set(added) and not run.check_mode:
        raise_all(f"ufw did not keep the rule `{rule}`." for rule in sorted(wanted - set(_added_rules())))


def remove_ours(run: Run, but: tuple[str, ...] = ()) -> None:
    """`but` are the beginnings of the comments of those that stay."""
    for rule, comment in _added_rules().items() if is_active() else ():
        if comment.startswith("mountwright") and not comment.startswith(but):
            run.command(f"ufw delete {rule}", "ufw", "delete", *rule.split())
