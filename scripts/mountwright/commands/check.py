from mountwright import options
from mountwright.answers import answer, require_plan
from mountwright.output import say


def check(
    inventory: options.Sources = None,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Report everything that is wrong with an inventory. Contacts no host."""
    planned = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    lab, plan = require_plan(planned, as_json)
    if as_json:
        answer({"errors": []}, planned.problems)
    else:
        counts = f"Hosts: {len(plan['hosts'])}, switches: {len(plan['switches'])}, shares: {len(lab.shares)}"
        say(f"The inventory is sound. {counts}.", "green")
