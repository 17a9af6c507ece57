from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some, suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.uninstalling import VARIABLE, order_of
from mountwright import options
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, split
from mountwright.output import say


@reaches_hosts
def uninstall(
    reach: Reach,
    names: Annotated[list[str], typer.Argument(metavar="HOST...", help="Servers, clients, or groups of them.")],
    check: options.Check = False,
) -> None:
    """Remove our files and services from hosts, and show how to mount their data by hand. All data stays."""
    planned, hosts = reach.source.plan(), []
    if lab := planned.lab:
        for name in split(names):
            members = [host for host in lab.group(name) or [name] if host in planned.plan["hosts"]]
            if not members:
                fix = suggest(name, planned.plan["hosts"])
                planned.problems.error("HOST", "there is no such server, client or group", fix, found=name)
            hosts += [host for host in members if host not in hosts]
        if hosts:
            order_of(lab, planned.plan, hosts, hosts, planned.problems)
    reach.pass_on("HOST", VARIABLE, hosts)
    reach.check(",".join(hosts), "uninstall", planned)
    outcome = reach.run("uninstall", ",".join(hosts), *flags({"--check": check}))
    by_hand = {host: row["by_hand"] for host, row in outcome.measured if row["by_hand"]}
    if not reach.as_json:
        _print_instructions(by_hand, check)
    finish(outcome, reach, "Would change" if check else "Changes", {"by_hand": by_hand})


def _print_instructions(by_hand: dict[str, str], check: bool) -> None:
    alike: dict[str, list[str]] = {}
    for host, text in sorted(by_hand.items()):
        alike.setdefault(text, []).append(host)
    for text, hosts in alike.items():
        say(f"\nOn {some(hosts)}{', after an uninstall' if check else ''}:", "bold")
        say(text)
    if by_hand and not check:
        say(f"Delete {some(sorted(by_hand))} from the inventory, or the next `apply` puts everything back.\n", "bold")
