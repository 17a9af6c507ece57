import json
from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import keep_files
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from mountwright import options
from mountwright.answers import answer, refuse, require_plan
from mountwright.locations import PROJECT
from mountwright.output import say

RULES = PROJECT / "roles/monitoring/files/rules.yml"
_CONFIG = """Add this to your prometheus.yml, and reload Prometheus:

rule_files: [{rules}]
scrape_configs:
  - job_name: mountwright
    scrape_interval: 30s
    file_sd_configs: [{{files: [{targets}]}}]"""


def monitoring(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write the two files.")],
    inventory: options.Sources = None,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Write targets and alert rules for your Prometheus.

    It contacts no host.
    """
    planned = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    if planned.lab and not planned.plan["monitoring"]:
        fix = "Set it, with your Prometheus's address in `scrapers`, and run `apply`."
        planned.problems.error("lab_monitoring", "it is not set, so no host has an exporter", fix)
    _, plan = require_plan(planned, as_json)
    paths = {name: str(folder.resolve() / f"mountwright-{name}.yml") for name in ("targets", "rules")}
    targets = json.dumps(plan["monitoring"]["targets"] if plan["monitoring"] else [], indent=2) + "\n"
    try:
        keep_files(Run(), "monitoring", {paths["targets"]: targets, paths["rules"]: RULES.read_text()})
    except (Fault, OSError) as error:
        refuse("FOLDER", str(error).rstrip("."), "Or choose another folder.", as_json, str(folder))
    if as_json:
        answer(paths, planned.problems)
    else:
        say(_CONFIG.format_map({name: json.dumps(path) for name, path in paths.items()}))
