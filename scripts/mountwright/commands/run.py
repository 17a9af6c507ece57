"""Build the lab, and verify it."""

from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems import SYSTEMS
from mountwright import options
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, split

# NFS has `shares` and `mounts` in place of its name.
_OF_SYSTEMS = [system.name for system in SYSTEMS if system.name != "nfs"]
TAGS = (
    "switches",
    "links",
    "volumes",
    "shares",
    "mounts",
    "people",
    "kerberos",
    *_OF_SYSTEMS,
    "labdata",
    "backup",
    "audit",
    "monitoring",
    "verify",
)


@reaches_hosts
def apply(
    reach: Reach,
    limit: options.Limit = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tags", "-t", metavar="TAGS", help=f"Run only these parts: {', '.join(TAGS)}.")
    ] = None,
    skip_tags: Annotated[list[str] | None, typer.Option(metavar="TAGS", help="Run all parts but these.")] = None,
    check: options.Check = False,
    diff: options.Diff = False,
    erase: options.Erase = None,
    force_start: Annotated[
        list[str] | None, typer.Option(metavar="VOLUME", help="Let this run force a dirty, degraded array to start.")
    ] = None,
    disrupt: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SWITCH:CAGE",
            help="Let this run take down the links of a switch's cage (its socket for one cable) to reconfigure it.",
        ),
    ] = None,
    reboot: Annotated[list[str] | None, typer.Option(metavar="SWITCH", help="Let this run reboot a switch.")] = None,
    certificate: Annotated[
        list[str] | None, typer.Option(metavar="SWITCH:FINGERPRINT", help="Pin this certificate of a switch.")
    ] = None,
    leave_behind: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Let this run stop serving the share or store that a refusal names. Its files stay.",
        ),
    ] = None,
) -> None:
    """Build the lab and verify it.

    It runs the same playbook as `ansible-playbook site.yml`.
    """
    consents = {
        "erase": erase,
        "force_start": force_start,
        "disrupt": disrupt,
        "reboot": reboot,
        "certificate": certificate,
        "leave_behind": leave_behind,
    }
    for consent, names in consents.items():
        reach.pass_on(f"--{consent.replace('_', '-')}", f"lab_{consent}", split(names))
    chosen = {"tags": split(tags), "skip-tags": split(skip_tags)}
    planned = reach.source.plan()
    for option, values in chosen.items():
        for tag in sorted(set(values) - set(TAGS)):
            planned.problems.error(f"--{option}", "there is no such tag", suggest(tag, TAGS), found=tag)
    reach.check(limit, planned=planned)
    arguments = [f"--{option}={tag}" for option, values in chosen.items() for tag in values]
    outcome = reach.run("site", limit, *arguments, *flags({"--check": check, "--diff": diff}))
    finish(outcome, reach, "Would change" if check else "Changes")


@reaches_hosts
def verify(reach: Reach, limit: options.Limit = None) -> None:
    """Compare the live lab with its plan.

    It changes no configuration.
    """
    reach.check(limit, "verify")
    finish(reach.run("verify", limit), reach, None)
