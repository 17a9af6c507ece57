"""Print what a scheduler needs. Contacts no host."""

import re
from enum import StrEnum
from typing import Annotated

import typer
import yaml

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned
from mountwright import options
from mountwright.answers import answer, require_plan
from mountwright.commands.help_pages import Verb
from mountwright.output import note, print_json
from mountwright.schedulers import kubernetes as for_kubernetes
from mountwright.schedulers import slurm as for_slurm

app = typer.Typer(name="export", no_args_is_help=True, help="Print what Kubernetes or Slurm needs.")


class Script(StrEnum):
    HEALTH_CHECK = "health-check"
    JOB = "job"


def _plan_with_mounts(planned: Planned, as_json: bool) -> Plan:
    if planned.lab and not any(host["mounts"] for host in planned.plan["hosts"].values()):
        planned.problems.error("lab_shares", "no client mounts a share, so there is nothing to export", "Add one.")
    return require_plan(planned, as_json)[1]


@app.command(cls=Verb)
def kubernetes(
    inventory: options.Sources = None,
    namespace: Annotated[
        str, typer.Option("--namespace", "-n", metavar="NAME", help="The namespace of the claims.")
    ] = "default",
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Print PersistentVolumes and claims for the shares.

    Pipe them to `kubectl apply -f -`. Deleting them from the cluster never deletes data. It contacts no host.
    """
    planned = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", namespace):
        fix = "Use lower-case letters, digits and dashes."
        planned.problems.error("--namespace", "this is not a valid name in Kubernetes", fix, found=namespace)
    objects, guarded = for_kubernetes.objects(_plan_with_mounts(planned, as_json), namespace)
    if guarded:
        note(f"Left out, since a pod has no Kerberos ticket: {', '.join(guarded)}.", "yellow")
    if as_json:
        print_json({"apiVersion": "v1", "kind": "List", "items": objects})
    else:
        print(yaml.safe_dump_all(objects, sort_keys=False, explicit_start=True, allow_unicode=True), end="")


@app.command(cls=Verb)
def slurm(
    inventory: options.Sources = None,
    only: Annotated[
        Script | None, typer.Option(metavar="health-check|job", help="Print only this script, to save it as a file.")
    ] = None,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Print a node health check and an example job.

    The job stages its data on the local disk, and drains its checkpoints to a share. It contacts no host.
    """
    planned = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    plan = _plan_with_mounts(planned, as_json)
    scripts = {Script.HEALTH_CHECK: for_slurm.health_check(plan), Script.JOB: for_slurm.job(plan)}
    chosen = {name.replace("-", "_"): text for name, text in scripts.items() if only in (None, name)}
    if as_json:
        answer(chosen, planned.problems)
    else:
        print("\n# ---- A second file: the job. Save each with --only. ----\n".join(chosen.values()), end="")
