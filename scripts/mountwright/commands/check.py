from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import WHOLE_LAB
from mountwright import options
from mountwright.answers import about_warnings, answer, how_to_acknowledge, require_plan
from mountwright.output import say


def check(
    inventory: options.Sources = None,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Report everything that is wrong with an inventory.

    It contacts no host.
    """
    planned = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    lab, plan = require_plan(planned, as_json, WHOLE_LAB)
    problems = planned.problems
    if as_json:
        answer({"errors": [], "acknowledged": [each.as_json() for each in problems.acknowledged]}, problems)
    else:
        how_to_acknowledge(problems.warnings)
        counts = f"Hosts: {len(plan['hosts'])}, switches: {len(plan['switches'])}, shares: {len(lab.shares)}"
        say(f"The inventory is sound. {counts}. {about_warnings(problems)}".rstrip(), "green")
