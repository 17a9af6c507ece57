from typing import Annotated

import typer

from mountwright import options
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, split


@reaches_hosts
def replace_disk(
    reach: Reach,
    disk: Annotated[str, typer.Argument(metavar="DISK", help="The new disk, as the inventory now names it.")],
    erase: options.Erase = None,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Rebuild a RAID array onto a new disk.

    First list the new disk in place of the failed one in the inventory.
    """
    reach.pass_on("DISK", "lab_new_disk", [disk])
    reach.pass_on("--erase", "lab_erase", split(erase))
    planned = reach.source.plan()
    host = planned.new_disk(planned.hosts_within(None)).get("host")
    reach.check(host, "replace_disk", planned)
    outcome = reach.run("replace_disk", host, *flags({"--check": check, "--diff": diff}))
    finish(outcome, reach, "Would change" if check else "Changes")
