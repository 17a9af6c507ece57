"""Command-line options that several verbs share, spelt as ansible-playbook spells them."""

from typing import Annotated

from typer import Argument, Option

from mountwright.inventory import InventoryOptions

Sources = Annotated[
    list[str] | None, Option("--inventory", "-i", metavar="PATH", help="The inventory's folder or file.")
]
ExtraVars = Annotated[
    list[str] | None, Option("--extra-vars", "-e", metavar="VARS", help="Set variables, as KEY=VALUE, JSON or @FILE.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON document.")]

VaultIds = Annotated[
    list[str] | None,
    Option(
        "--vault-id", "--vault-password-file", metavar="FILE", help="A file with the vault's password, or LABEL@FILE."
    ),
]
AskVault = Annotated[bool, Option("--ask-vault-pass", "-J", help="Ask for the vault's password.")]

Desktop = Annotated[str, Argument(metavar="HOST", help="The desktop's name in the inventory.")]
AdminKey = Annotated[
    str | None,
    Option("--admin-key", metavar="KEY", help="The administrator's public SSH key, if it is not your default one."),
]
Check = Annotated[bool, Option("--check", "-C", help="Say what would change, and change nothing.")]
Diff = Annotated[bool, Option("--diff", "-D", help="Show each change to a file.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Go ahead without asking. A script needs this.")]
Hosts = Annotated[
    list[str], Argument(metavar="HOST...", help="Hosts, groups or Ansible's patterns. '!HOST' leaves one out.")
]
Erase = Annotated[
    list[str] | None, Option("--erase", metavar="DISK", help="Let this run erase one disk, named by its ID.")
]
Limit = Annotated[
    str | None,
    Option("--limit", "-l", metavar="HOSTS", help="Work only on these hosts. Exports still list every client."),
]
Forks = Annotated[int | None, Option("--forks", "-f", min=1, metavar="N", help="How many hosts to work on at once.")]
User = Annotated[str | None, Option("--user", "-u", metavar="USER", help="Log in as this user.")]
PrivateKey = Annotated[str | None, Option("--private-key", metavar="FILE", help="Log in with this key.")]
Become = Annotated[bool, Option("--become", "-b", help="Not needed: the playbooks always become root.")]
BecomeMethod = Annotated[
    str | None, Option("--become-method", metavar="METHOD", help="Become root with this instead of sudo.")
]
AskBecome = Annotated[bool, Option("--ask-become-pass", "-K", help="Ask for sudo's password.")]
BecomeFile = Annotated[
    str | None, Option("--become-password-file", metavar="FILE", help="A file with sudo's password.")
]


def inventory_options(
    sources: Sources, extra_vars: ExtraVars, vault_ids: VaultIds, ask_vault: AskVault
) -> InventoryOptions:
    return InventoryOptions(sources or [], extra_vars or [], [*(vault_ids or []), *(["prompt"] if ask_vault else [])])
