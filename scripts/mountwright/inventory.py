"""Load the inventory that the command line names, as ansible-playbook would with the same options."""

import getpass
import os
import re
import shlex
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultSecret, VaultSecretsContext, get_file_vault_secret
from ansible.plugins.loader import init_plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.context_objects import CLIArgs
from ansible.utils.vars import load_extra_vars

from mountwright.locations import COLLECTIONS

# Before the first import from the collection, which has to go through Ansible's own importer.
if not AnsibleCollectionConfig.collection_finder:
    init_plugin_loader([str(COLLECTIONS)])

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned, plan_inventory


@dataclass
class InventoryOptions:
    sources: list[str]
    extra_vars: list[str] = field(default_factory=list)
    vault_ids: list[str] = field(default_factory=list)
    """As --vault-id takes them: a file, `prompt`, or either after `label@`."""
    answers: dict[str, str] = field(default_factory=dict)
    """What was typed at each prompt, by a pattern for ansible-playbook's own prompt."""
    unrelated_names: list[str] = field(default_factory=list, init=False)
    """The documents and outputs that `plan` found in the inventory's folders."""

    def __post_init__(self) -> None:
        # Ansible would take what stands before an @ in a file's path for a label.
        self.vault_ids = [
            f"default@{each}" if "@" in each and os.path.exists(each) else each for each in self.vault_ids
        ]

    def plan(self, roster_may_be_new: bool = False) -> Planned:
        context.CLIARGS = CLIArgs({"extra_vars": self.extra_vars})
        vars(load_extra_vars).pop("extra_vars", None)  # Ansible keeps the first that a process has read
        configured = [*constants.DEFAULT_VAULT_IDENTITY_LIST, constants.DEFAULT_VAULT_PASSWORD_FILE]
        try:
            secrets = [self._secret(vault_id) for vault_id in [*filter(None, configured), *self.vault_ids]]
        except AnsibleError as error:
            problems = Problems()
            problems.error("vault", str(error).rstrip("."), "Check the vault option.")
            return Planned(problems)
        _vault_context().secrets[:] = secrets
        planned = plan_inventory(self.sources or constants.DEFAULT_HOST_LIST, secrets, roster_may_be_new)
        self.unrelated_names = planned.unrelated_names()
        return planned

    def _secret(self, vault_id: str) -> tuple[str, Any]:
        label, _, source = vault_id.partition("@") if "@" in vault_id else ("", "", vault_id)
        label = label or constants.DEFAULT_VAULT_IDENTITY
        if source == "prompt":
            prompt = f"Vault password ({label}):"
            typed = self.answers[re.escape(prompt)] = getpass.getpass(f"{prompt} ")
            return label, VaultSecret(typed.encode().strip())
        secret = get_file_vault_secret(filename=source, vault_id=label, loader=DataLoader())
        secret.load()
        return label, secret

    def command(self, *words: str) -> str:
        """A next step on this inventory, ready to paste."""
        return shlex.join(["mountwright", *words, *(word for source in self.sources for word in ("-i", source))])

    def environment(self) -> dict[str, str]:
        """For ansible-playbook, which would otherwise take a README's words for hosts, and run any script."""
        # Commas separate the patterns.
        ours = [f"^{re.escape(name)}$".replace(",", r"\x2c") for name in self.unrelated_names]
        patterns = ",".join([*constants.INVENTORY_IGNORE_PATTERNS, *ours])
        return {"ANSIBLE_INVENTORY_IGNORE_REGEX": patterns} if ours else {}

    def as_arguments(self) -> list[str]:
        options = {"--inventory": self.sources, "--extra-vars": self.extra_vars, "--vault-id": self.vault_ids}
        return [f"{option}={value}" for option, values in options.items() for value in values]


@cache
def _vault_context() -> Any:
    """Ansible lets a process set this up only once."""
    VaultSecretsContext.initialize(VaultSecretsContext([]))
    return VaultSecretsContext.current()
