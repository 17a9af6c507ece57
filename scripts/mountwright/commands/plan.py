from pathlib import Path
from typing import Annotated

import typer

from mountwright import options, pages
from mountwright.answers import answer, require_plan
from mountwright.output import print_sections
from mountwright.report import page, tables


def plan(
    inventory: options.Sources = None,
    as_json: options.Json = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the lab's report as one page.")] = None,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Show every address, cable, volume, export and mount. Contacts no host."""
    loaded = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    lab, planned = require_plan(loaded, as_json)
    if html:
        pages.save(html, page.render(lab, planned), as_json)
    if as_json:
        answer(planned, loaded.problems)
    elif not html:
        print_sections(tables.sections(planned, with_people=True))
