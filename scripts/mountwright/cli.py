"""The `mountwright` command: one verb for each job."""

import sys
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated, Any

import typer
from cryptography.utils import CryptographyDeprecationWarning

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
from mountwright.commands.help_pages import Verb, Verbs


class _Verbs(Verbs):
    def invoke(self, context: Any) -> Any:
        """A mistyped option is wrong input like any other, and a script still gets its document."""
        try:
            return super().invoke(context)
        except typer.TyperException as error:
            if "--json" not in sys.argv:
                raise
            refuse("command line", str(error).rstrip(".") or "it is incomplete", "See --help.", as_json=True)


_BY_HEADING: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "Design a lab": [advise.advise, init.init, discover.discover, check.check, plan.plan, rehearse.rehearse],
    "Build it and check its health": [run.apply, run.verify, status.status],
    "See how it is used": [usage.usage, audit.audit, history.history, bench.bench, compare.compare],
    "Manage desktops and people": [desktops.rejoin, desktops.retire, cloud_init.cloud_init, people.app],
    "Maintain and recover": [
        reboot.reboot,
        replace_disk.replace_disk,
        grow.grow,
        move_share.move_share,
        restore.restore,
        uninstall.uninstall,
    ],
    "Connect other tools": [monitoring.monitoring, notify.notify, export.app],
}

app = typer.Typer(
    cls=_Verbs,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    subcommand_metavar="VERB [ARGS]...",
    epilog="Run `mountwright VERB --help` for a verb's options.",
)
for heading, verbs in _BY_HEADING.items():
    for verb in verbs:
        if isinstance(verb, typer.Typer):
            app.add_typer(verb, cls=Verbs, subcommand_metavar="VERB [ARGS]...", rich_help_panel=heading)
        else:
            app.command(cls=Verb, rich_help_panel=heading)(verb)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("mountwright"))
        raise typer.Exit


@app.callback()
def _overview(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Build and run shared storage for an AI lab, from one Ansible inventory.

    The exit status is 0 for success, 1 if the lab has a fault or the work was not done, and 2 for wrong input.
    """


def main() -> None:
    # Ansible's SSH plugin draws one as it is loaded, and there is nothing that a user could do about it.
    warnings.filterwarnings("ignore", category=CryptographyDeprecationWarning, module=r"ansible\.")
    app()
