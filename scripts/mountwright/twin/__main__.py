"""The twin's own verbs, for Molecule's create and destroy playbooks and for its background helpers."""

import asyncio
import sys
from pathlib import Path

import typer

from mountwright.twin import ethernet
from mountwright.twin.blueprint import Blueprint
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin
from mountwright.twin.tools import TwinError

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def up(
    home: Path,
    source: Path,
    machines: bool = False,
    images: str = DEFAULT_IMAGE,
    switches_only: bool = False,
    installed: str = "",
    spares: bool = False,
    client_image: str = "",
) -> None:
    """SOURCE is an inventory, or a blueprint.json that `mountwright rehearse` made of one."""
    if source.name == "blueprint.json":
        blueprint = Blueprint.model_validate_json(source.read_text())
    else:
        # Only this verb needs Ansible, and the helpers should stay small.
        from mountwright.answers import require_plan
        from mountwright.inventory import InventoryOptions
        from mountwright.twin.shrink import shrink

        lab, plan = require_plan(InventoryOptions([str(source)]).plan(), as_json=False)
        blueprint = shrink(lab, plan, machines, images.split(","), switches_only, client_image or None, spares)
    for guest in blueprint.guests:
        guest.installed = list(dict.fromkeys([*installed.split(), *guest.installed]))
    if spares:
        blueprint.add_spare_disks()
    Twin(home).up(blueprint)


@app.command()
def down(home: Path) -> None:
    Twin(home).down()


@app.command()
def switch(home: Path) -> None:
    asyncio.run(ethernet.serve(Twin(home).folder))


@app.command()
def watch(home: Path, pid: int) -> None:
    Twin(home).down_after(pid)


if __name__ == "__main__":
    try:
        app()
    except TwinError as error:
        sys.exit(str(error))
