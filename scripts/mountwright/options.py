"""Command-line options that several verbs share, spelt as ansible-playbook spells them."""

from typing import Annotated

from typer import Argument, Option

from mountwright.inventory import InventoryOptions

Sources = Annotated[list[str] | None, Option("--inventory", "-i", help="The inventory's folder or file.")]
ExtraVars = Annotated[list[str] | None, Option("--extra-vars", "-e", help="KEY=VALUE, JSON or @FILE.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]

_VAULT, _LOGIN = "Vault", "Login"
VaultIds = Annotated[
    list[str] | None,
    Option("--vault-id", "--vault-password-file", help="A password file, or LABEL@FILE.", rich_help_panel=_VAULT),
]
AskVault = Annotated[bool, Option("--ask-vault-pass", "-J", help="Ask for the password.", rich_help_panel=_VAULT)]

Desktop = Annotated[str, Argument(metavar="HOST", help="Its name in the inventory.")]
AdminKey = Annotated[str | None, Option("--admin-key", help="The administrator's public key, if not your usual one.")]
Check = Annotated[bool, Option("--check", "-C", help="Say what would change, and change nothing.")]
Diff = Annotated[bool, Option("--diff", "-D", help="Show each change to a file.")]
Erase = Annotated[
    list[str] | None, Option("--erase", metavar="DISK", help="Let this run erase one disk, named by its ID.")
]
Limit = Annotated[str | None, Option("--limit", "-l", help="Only these hosts. Exports still list every client.")]
Forks = Annotated[int | None, Option("--forks", "-f", min=1, help="How many hosts to work on at once.")]
User = Annotated[str | None, Option("--user", "-u", help="Log in as this user.", rich_help_panel=_LOGIN)]
PrivateKey = Annotated[str | None, Option("--private-key", help="Log in with this key.", rich_help_panel=_LOGIN)]
Become = Annotated[bool, Option("--become", "-b", help="Accepted; the playbooks always do.", rich_help_panel=_LOGIN)]
BecomeMethod = Annotated[str | None, Option("--become-method", help="Instead of sudo.", rich_help_panel=_LOGIN)]
AskBecome = Annotated[bool, Option("--ask-become-pass", "-K", help="Ask for sudo's password.", rich_help_panel=_LOGIN)]
BecomeFile = Annotated[
    str | None, Option("--become-password-file", help="A file with sudo's password.", rich_help_panel=_LOGIN)
]


def inventory_options(
    sources: Sources, extra_vars: ExtraVars, vault_ids: VaultIds, ask_vault: AskVault
) -> InventoryOptions:
    return InventoryOptions(sources or [], extra_vars or [], [*(vault_ids or []), *(["prompt"] if ask_vault else [])])
