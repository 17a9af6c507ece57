"""The hosts that a verb's arguments name."""

from collections.abc import Sequence

from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned
from mountwright.commands.remote import split


def hosts_named(
    planned: Planned, typed: list[str] | None, option: str, fit: Sequence[str], kind: str, with_retired: bool = False
) -> list[str]:
    """Hosts, groups and Ansible's patterns. Each must match, and a group gives only its members that are in `fit`."""
    if not planned.lab or not planned.inventory:
        return []
    inventory, chosen, left_out = planned.inventory, list[str](), set[str]()
    for word in split(typed):
        pattern = word.removeprefix("!")
        matches = _matching(inventory, pattern)
        usable = [host for host in matches if host in fit]
        if not with_retired:
            usable = [host for host in usable if host == word or not planned.lab.hosts[host].retired]
        if word.startswith("!") and matches:
            left_out.update(matches)
        elif usable:
            chosen += usable
        else:
            fix = suggest(pattern, [*fit, *inventory.groups])
            planned.problems.error(option, f"there is no such {kind}, nor a group with one", fix, found=word)
    hosts = [host for host in dict.fromkeys(chosen) if host not in left_out]
    if typed and not hosts and not planned.problems.reported(option):
        planned.problems.error(option, "it leaves no host", "Name some before those to leave out.", found=typed)
    return hosts


def _matching(inventory: InventoryManager, pattern: str) -> list[str]:
    try:
        return [host.name for host in inventory.get_hosts(pattern, ignore_limits=True)] if pattern else []
    except AnsibleError:  # a broken regular expression, or a subscript out of range
        return []
