"""The one rule of the verbs whose work cannot be taken back: they show it and ask, and a script passes --yes."""

import signal

import typer

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from mountwright.output import FAULT, can_ask, note


def must_ask(problems: Problems, *, yes: bool, check: bool, as_json: bool) -> bool:
    """Where nobody can answer, a missing --yes is wrong input, which is reported with any other."""
    if yes or check:
        return False
    if as_json or not can_ask():
        hindrance = "with --json" if as_json else "without a terminal"
        reason = f"this command asks before it acts, and cannot ask {hindrance}"
        problems.error("--yes", reason, "See what it would do with --check, and then add --yes.")
    return True


def agrees(question: str) -> bool:
    # ansible-runner leaves its own handler, which would swallow Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return typer.confirm(question, err=True)


def confirm(question: str) -> None:
    """A no is a failure, so that `grow && apply` stops there."""
    if not agrees(question):
        note("Nothing was changed.", "yellow")
        raise typer.Exit(FAULT)
