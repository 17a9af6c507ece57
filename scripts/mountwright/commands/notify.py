from mountwright import options
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts


@reaches_hosts
def notify(reach: Reach, check: options.Check = False, diff: options.Diff = False) -> None:
    """Send a test alert to check that alerts reach you.

    The alert goes to the addresses and webhooks in lab_monitoring.notify.
    """
    planned = reach.source.plan()
    server = planned.plan["monitoring"]["server"] if planned.lab and planned.plan["monitoring"] else None
    reach.check(server, "notify", planned)
    finish(reach.run("notify", server, *flags({"--check": check, "--diff": diff})), reach, None)
