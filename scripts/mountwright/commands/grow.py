import json
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.disks.capacity import shown
from ansible_collections.mountwright.storage.plugins.module_utils.disks.growth import Progress
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.growing import VARIABLE
from mountwright import options
from mountwright.commands.confirmation import confirm, must_ask
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, split
from mountwright.output import note
from mountwright.results import Outcome

_ROUND_SECONDS = 60
_ROUNDS_UNTIL_STUCK = 30


@reaches_hosts
def grow(
    reach: Reach,
    volume: Annotated[
        str,
        typer.Argument(metavar="VOLUME", help="The volume's name, or HOST:VOLUME if several servers have that name."),
    ],
    erase: options.Erase = None,
    trust_kernel: Annotated[
        str | None,
        typer.Option(metavar="RELEASE", help="Reshape the array under this kernel, though it is not known to be safe."),
    ] = None,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Return once the array has begun to grow. Run again to finish.")
    ] = False,
    yes: options.Yes = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Grow a volume onto added or larger disks.

    First list the disks in the inventory. It shows its steps, and asks. The volume stays in use meanwhile.
    """
    reach.pass_on("VOLUME", VARIABLE, [volume])
    reach.pass_on("--erase", "lab_erase", split(erase))
    reach.pass_on("--trust-kernel", "lab_trust_kernel", [trust_kernel] if trust_kernel else [])
    planned = reach.source.plan()
    host = planned.volume_to_grow(planned.hosts_within(None)).get("host")
    asks = must_ask(planned.problems, yes=yes, check=check, as_json=reach.as_json)
    reach.check(host, "grow", planned)
    if check or asks:
        foreseen = _round(reach, host, 0, "--check", *flags({"--diff": diff}))
        if check or not foreseen.ok:
            _finish(foreseen, reach, "Would change")
            return
        if foreseen.changes:
            confirm("Growing a volume cannot be undone. Take these steps?")
    outcome = _round(reach, host, 0, *flags({"--diff": diff}))
    _finish(outcome if no_wait else _follow(reach, host, outcome), reach, "Changes")


def _round(reach: Reach, host: str | None, seconds: int, *arguments: str) -> Outcome:
    wait = f"--extra-vars={json.dumps({'lab_grow_wait': seconds})}"
    return reach.run("grow", host, wait, *arguments, quiet=seconds > 0)


def _progress(outcome: Outcome) -> Progress | None:
    return outcome.measured[-1][1] if outcome.measured else None


def _follow(reach: Reach, host: str | None, outcome: Outcome) -> Outcome:
    """In short runs, since a module can say nothing until it ends."""
    unmoved, position = 0, None
    while outcome.ok and (now := _progress(outcome)) and not now["finished"]:
        unmoved, position = unmoved + 1 if now["position"] == position else 0, now["position"]
        note(f"          {host}: {now['progress']}")
        if unmoved >= _ROUNDS_UNTIL_STUCK:
            message = "The array has made no progress for half an hour. See /proc/mdstat and `journalctl -k`."
            outcome.failures.append({"host": str(host), "task": "Wait for the array", "message": message})
            outcome.ok = False
        else:
            earlier, outcome = outcome, _round(reach, host, _ROUND_SECONDS)
            outcome.changes[:0] = earlier.changes
            if not outcome.ok:
                note(
                    "The array goes on growing by itself, also after a reboot. Run the same command again to finish.",
                    "yellow",
                )
    return outcome


def _finish(outcome: Outcome, reach: Reach, heading: str) -> None:
    now = _progress(outcome)
    if now:
        note(f"The filesystem has {shown(now['size_bytes'])}. {now['progress']}".strip())
    fields = {
        "finished": bool(outcome.ok and now and now["finished"]),
        "progress": now["progress"] if now else "",
        "size_bytes": now["size_bytes"] if now else None,
    }
    finish(outcome, reach, heading, fields)
