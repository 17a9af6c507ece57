"""The `mountwright` command: one verb for each job."""

import sys
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import mountwright.inventory  # noqa: F401 - sets up Ansible's importer before any import from the collection
from mountwright.answers import refuse
from mountwright.commands import (
    advise,
    audit,
    bench,
    check,
    cloud_init,
    compare,
    desktops,
    discover,
    export,
    grow,
    history,
    init,
    monitoring,
    move_share,
    notify,
    people,
    plan,
    reboot,
    rehearse,
    replace_disk,
    restore,
    run,
    status,
    uninstall,
    usage,
)


class _Verbs(TyperGroup):
    def invoke(self, context: Any) -> Any:
        """A mistyped option is wrong input like any other, and a script still gets its document."""
        try:
            return super().invoke(context)
        except typer.TyperException as error:
            if "--json" not in sys.argv:
                raise
            refuse("command line", str(error).rstrip(".") or "it is incomplete", "See --help.", as_json=True)


# Plain help, since the boxed kind cuts long options short.
app = typer.Typer(cls=_Verbs, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for verb in (
    *(advise.advise, init.init, discover.discover, check.check, plan.plan, rehearse.rehearse, run.apply),
    *(run.verify, status.status, usage.usage, audit.audit, history.history, notify.notify),
    *(desktops.rejoin, desktops.retire, cloud_init.cloud_init, reboot.reboot),
    *(replace_disk.replace_disk, grow.grow, move_share.move_share, restore.restore, uninstall.uninstall),
    *(bench.bench, compare.compare, monitoring.monitoring),
):
    app.command()(verb)
app.add_typer(people.app, name="people")
app.add_typer(export.app, name="export")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("mountwright"))
        raise typer.Exit


@app.callback()
def _overview(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Shared storage for AI labs, from one inventory. Exit 0: fine. 1: the lab has a fault. 2: the input is wrong."""


def main() -> None:
    app()
