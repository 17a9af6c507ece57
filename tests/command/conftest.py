import sys
from contextlib import chdir
from subprocess import CompletedProcess
from types import SimpleNamespace

import ansible_runner
import pytest
from ansible import context
from ansible.utils.vars import load_extra_vars
from typer.testing import CliRunner

from labs import as_a_new_process
from mountwright.cli import app


@pytest.fixture
def mountwright(monkeypatch):
    """Runs the command in this process, which saves the seconds that its imports take."""

    def run(*arguments, cwd="."):
        words = list(map(str, arguments))
        with monkeypatch.context() as patch, chdir(cwd), as_a_new_process():
            patch.setattr(sys, "argv", ["mountwright", *words])
            # Ansible keeps both for the life of a process.
            patch.setattr(context, "CLIARGS", context.CLIARGS)
            patch.setattr(load_extra_vars, "extra_vars", None, raising=False)
            done = CliRunner().invoke(app, words, prog_name="mountwright", catch_exceptions=False)
        return CompletedProcess(words, done.exit_code, done.stdout, done.stderr)

    return run


@pytest.fixture
def hosts_return(monkeypatch):
    """Stands in for ansible-playbook. It is given each host's result, and a text is why a host was unreachable."""

    def arrange(**results):
        def run(event_handler, **_):
            for host, result in results.items():
                is_gone = isinstance(result, str)
                data = {"host": host, "task": "Look", "res": {"msg": result} if is_gone else result}
                event_handler({"event": "runner_on_unreachable" if is_gone else "runner_on_ok", "event_data": data})
            has_failed = any(isinstance(result, str) for result in results.values())
            return SimpleNamespace(status="failed" if has_failed else "successful")

        monkeypatch.setattr(ansible_runner, "run", run)

    return arrange
