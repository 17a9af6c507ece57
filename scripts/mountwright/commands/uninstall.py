from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.uninstalling import VARIABLE, order_of
from mountwright import options
from mountwright.commands.confirmation import confirm, must_ask
from mountwright.commands.named_hosts import hosts_named
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, summarise
from mountwright.output import note, say


@reaches_hosts
def uninstall(
    reach: Reach,
    hosts: options.Hosts,
    yes: options.Yes = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Remove Mountwright from hosts, and keep all data.

    It shows which files and services would be removed, and asks. Afterwards it prints how to mount the data by hand.
    """
    planned = reach.source.plan()
    named = hosts_named(planned, hosts, "HOST", list(planned.plan["hosts"]), "server or client", with_retired=True)
    if planned.lab and named:
        order_of(planned.lab, planned.plan, named, named, planned.problems)
    reach.pass_on("HOST", VARIABLE, named)
    asks = must_ask(planned.problems, yes=yes, check=check, as_json=reach.as_json)
    reach.check(limit := ",".join(named), "uninstall", planned)
    is_preview = check or asks
    outcome = reach.run("uninstall", limit, *flags({"--check": is_preview, "--diff": diff}))
    if asks and outcome.ok:
        summarise("note", outcome.warnings, "yellow", note)
        confirm(f"Uninstall Mountwright from {some(named, 200)}?")
        outcome, is_preview = reach.run("uninstall", limit), False
    by_hand = {host: row["by_hand"] for host, row in outcome.measured if row["by_hand"]}
    if not reach.as_json:
        _print_instructions(by_hand, is_preview)
    finish(outcome, reach, "Would change" if is_preview else "Changes", {"by_hand": by_hand})


def _print_instructions(by_hand: dict[str, str], check: bool) -> None:
    alike: dict[str, list[str]] = {}
    for host, text in sorted(by_hand.items()):
        alike.setdefault(text, []).append(host)
    for text, hosts in alike.items():
        say(f"\nOn {some(hosts)}{', after an uninstall' if check else ''}:", "bold")
        say(text)
    if by_hand and not check:
        say(f"Delete {some(sorted(by_hand))} from the inventory, or the next `apply` puts everything back.\n", "bold")
