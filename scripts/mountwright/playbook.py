"""Run a playbook through ansible-runner, show its progress, and keep what matters of its events."""

import difflib
import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import ansible_runner
from ansible import constants
from rich.text import Text

from ansible_collections.mountwright.storage.plugins.module_utils.core.returned import Returned
from mountwright.locations import COLLECTIONS, PROJECT, search_path
from mountwright.output import note
from mountwright.progress import Progress
from mountwright.results import Message, Outcome

# Nobody sees ansible-runner's terminal, so a question from ssh would wait for ever.
_DECLINE = {r"Are you sure you want to continue connecting.*\?": "no", r"Enter passphrase for key .*:": ""}
_UNKNOWN_KEY = " Log in to it once with ssh, to accept its key."
DEPRECATED = "[DEPRECATION WARNING]"


def run_playbook(
    name: str,
    arguments: Sequence[str],
    answers: Mapping[str, str],
    quiet: bool = False,
    settings: Mapping[str, str] | None = None,
) -> Outcome:
    watcher = _Watcher(quiet)
    environment = {
        **(settings or {}),
        "PATH": search_path(),
        "ANSIBLE_COLLECTIONS_PATH": os.pathsep.join([str(COLLECTIONS), *constants.COLLECTIONS_PATHS]),
        # ansible-runner would turn this off.
        "ANSIBLE_HOST_KEY_CHECKING": str(constants.HOST_KEY_CHECKING),
    }
    if constants.config.get_config_value_and_origin("DEFAULT_FORKS")[1] == "default":
        environment["ANSIBLE_FORKS"] = "25"
    # The runner writes its command and environment to this folder.
    with tempfile.TemporaryDirectory(prefix="mountwright-") as private, closing(watcher):
        runner = ansible_runner.run(
            private_data_dir=private,
            project_dir=os.getcwd(),
            playbook=str(PROJECT / "playbooks" / f"{name}.yml"),
            cmdline=shlex.join(arguments),
            envvars=environment,
            passwords={**_DECLINE, **answers},
            suppress_env_files=True,
            quiet=True,
            event_handler=watcher.see,
            settings={"pexpect_timeout": 1},
        )
    outcome = watcher.outcome
    outcome.ok = runner.status == "successful"
    if not outcome.ok and not outcome.failures:
        said = "It was interrupted." if runner.status == "canceled" else "\n".join(watcher.other_output[-15:])
        outcome.failures.append({"host": "controller", "task": "ansible-playbook", "message": said})
    return outcome


class _Watcher:
    def __init__(self, quiet: bool) -> None:
        self.shows_steps = not quiet
        self.outcome = Outcome()
        self.other_output: list[str] = []
        self.progress = Progress()

    def close(self) -> None:
        self.progress.task_ends()

    def see(self, event: dict[str, Any]) -> bool:
        kind, data = event["event"], event.get("event_data", {})
        if kind == "playbook_on_play_start" and self.shows_steps:
            self.progress.play_starts(data["name"])
        elif kind == "playbook_on_task_start" and data["task_action"].startswith("mountwright.") and self.shows_steps:
            self.progress.task_starts(data["task"])
        elif kind == "playbook_on_task_start":
            self.progress.task_ends()
        elif kind == "runner_on_ok" and (data["res"].get("waits") or data["res"].get("is_empty")):
            pass  # the name of a task that waits, or of an empty batch, states a fact that nothing has shown
        elif kind in ("runner_on_ok", "runner_on_failed", "runner_on_unreachable"):
            self.progress.task_ran()
            self._result(kind, data["host"], data["task"], data["res"])
        elif DEPRECATED in event.get("stdout", ""):
            self.outcome.warnings.append({"host": "controller", "message": _without_colours(event["stdout"])})
        elif kind in ("verbose", "error") and event["stdout"].strip():
            self.other_output.append(_without_colours(event["stdout"]))
        return False  # nothing is written to disk

    def _result(self, kind: str, host: str, task: str, result: Returned) -> None:
        outcome = self.outcome
        # A dry run lists what it would do, and its task says that nothing changed.
        if result.get("changed"):
            self._changes(host, result)
        if "status" in result:
            outcome.status[host] = result["status"]
        if "usage" in result:
            outcome.usage.setdefault(host, []).extend(result["usage"])
        if "untrusted" in result:
            outcome.untrusted[host] = result["untrusted"]
        if "measured" in result:
            outcome.measured += [(host, row) for row in result["measured"]]
        if "checks" in result:
            outcome.checks += [{"host": host, **check} for check in result["checks"]]
        for each in result.get("deprecations", ()):
            outcome.warnings.append({"host": host, "message": f"{DEPRECATED}: {each['msg']}"})
        if "notes" in result and "checks" not in result:
            notes: list[Message] = [{"host": host, "message": message} for message in result["notes"]]
            outcome.warnings += [each for each in notes if each not in outcome.warnings]
        if kind != "runner_on_ok":
            message = str(result.get("msg", "It failed without a message.")).strip()
            message += _UNKNOWN_KEY if "Host key verification failed" in message else ""
            outcome.failures.append({"host": host, "task": result.get("failed_task", task), "message": message})
            note(f"          {host}: {'unreachable' if kind == 'runner_on_unreachable' else 'failed'}", "red")

    def _changes(self, host: str, result: Returned) -> None:
        if "changes" in result:
            for change in result["changes"]:
                self.outcome.changes.append({"host": host, "change": change})
                note(f"          {host}: {change}", "yellow")
        if "diff" not in result:
            return
        for diff in result["diff"]:
            if "after" in diff:
                sides = diff["before"].splitlines(), diff["after"].splitlines()
                note("\n".join(difflib.unified_diff(*sides, host, diff["after_header"], lineterm="")))


def _without_colours(text: str) -> str:
    return Text.from_ansi(text.replace("\r", "")).plain.strip("\n")
