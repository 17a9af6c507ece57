import os
from unittest.mock import Mock

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core import adapter, history
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault


@pytest.fixture
def module(monkeypatch):
    made = Mock(check_mode=False, _diff=False, _verbosity=3, params={"name": "pool"})
    made.fail_json.side_effect = made.exit_json.side_effect = SystemExit
    monkeypatch.setattr(adapter, "AnsibleModule", lambda **_: made)
    monkeypatch.setattr(os, "chdir", Mock())
    monkeypatch.setattr(os, "umask", Mock())
    return made


def test_check_mode_reports_a_change_and_its_diff_without_making_it(module):
    module.check_mode = module._diff = True
    action = Mock()
    with pytest.raises(SystemExit):
        adapter.run_module(lambda run, name: run.do(f"mount {name}", action), {})
    action.assert_not_called()
    diff = [{"prepared": "mount pool\n"}]
    module.exit_json.assert_called_once_with(changed=True, changes=["mount pool"], notes=[], diff=diff)


@pytest.mark.parametrize("error", [Fault, OSError])
def test_a_failure_keeps_what_was_done_and_found_before_it(module, error):
    def converge(run, name):
        run.do(f"mount {name}", Mock())
        run.warn("It is slow.")
        run.result["checks"] = []
        raise error("It broke.")

    with pytest.raises(SystemExit):
        adapter.run_module(converge, {})
    module.warn.assert_called_once_with("It is slow.")
    module.fail_json.assert_called_once_with(
        msg="It broke.", changed=True, changes=["mount pool"], notes=["It is slow."], checks=[]
    )


def test_a_module_that_is_told_who_is_running_keeps_the_history(module, tmp_path, monkeypatch):
    monkeypatch.setattr(history, "ON_HOST", tmp_path / "history.jsonl")
    monkeypatch.setenv("SUDO_USER", "ops")
    module.params[history.OPTION] = {"id": "one"}
    with pytest.raises(SystemExit):
        adapter.run_module(lambda run, name: run.do(f"mount {name}", Mock()), {})
    [run] = history.past_runs(history.ON_HOST, 1, pytest.fail)
    assert (run["login"], run["changes"][0]["change"]) == ("ops", "mount pool")


def test_arguments_are_not_sent_back_unless_they_would_be_shown(module):
    module._verbosity = 2
    with pytest.raises(SystemExit):
        adapter.run_module(lambda run, name: None, {})
    module.exit_json.assert_called_once_with(changed=False, changes=[], notes=[], invocation={})
