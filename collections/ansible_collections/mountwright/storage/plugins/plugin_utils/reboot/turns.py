"""Which hosts reboot together, and in which order."""

from collections.abc import Mapping

from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.reboot import Survey


class Row(Survey):
    host: str
    turn: int | None
    """From 1. None for a host that is refused."""


def turns(plan: Plan, surveys: Mapping[str, Survey], at_once: int) -> list[list[str]]:
    """What an earlier run has rebooted is verified first, so that one which came back broken stops this run too."""
    by_name = sorted(surveys.items())  # Ansible lists them in the order in which they answered
    finished = [host for host, survey in by_name if survey["is_finished"]]
    due = [host for host, survey in by_name if not survey["is_finished"] and not survey["obstacles"]]
    # A host of Tang that does not come back leaves its servers running, and unlocked.
    alone = sorted((host for host in due if _is_needed(plan, host)), key=lambda host: not plan["hosts"][host]["tang"])
    desktops = [host for host in due if host not in alone]
    # One desktop tries the kernel for the rest.
    batches = [desktops[:1], *(desktops[start : start + at_once] for start in range(1, len(desktops), at_once))]
    return [turn for turn in (finished, *([host] for host in alone), *batches) if turn]


def _is_needed(plan: Plan, host: str) -> bool:
    own = plan["hosts"][host]
    is_watching = bool(plan["monitoring"] and plan["monitoring"]["server"] == host)
    return own["is_server"] or bool(own["tang"]) or is_watching


def rows(surveys: Mapping[str, Survey], order: list[list[str]]) -> list[Row]:
    numbers = {host: number for number, turn in enumerate(order, 1) for host in turn}
    hosts = [*numbers, *(host for host in sorted(surveys) if host not in numbers)]
    return [{**surveys[host], "host": host, "turn": numbers.get(host)} for host in hosts]
