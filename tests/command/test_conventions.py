"""What docs/commands.md promises of all verbs. A new verb is held to it as soon as the command has it."""

import json
import re
import signal
import warnings

import pytest
import typer
from cryptography.utils import CryptographyDeprecationWarning
from typer.testing import CliRunner

import labs
from mountwright import cli
from mountwright.cli import app
from mountwright.commands import confirmation, remote
from mountwright.commands.help_pages import summary_of, verbs_of
from mountwright.results import Outcome
from people_lab import SETTINGS

VERBS = dict(verbs_of(typer.main.get_command(app)))
OPTIONS = {
    name: {each.opts[0]: each for each in verb.params if each.param_type_name == "option"}
    for name, verb in VERBS.items()
}
# Sound arguments on the fixture's lab, for each verb that needs some and reaches the inventory's hosts.
ARGUMENTS = {
    "rejoin": "spark-01",
    "retire": "spark-03",
    "people purge": "omar",
    "reboot": "spark-01",
    "replace-disk": labs.DISKS[0],
    "grow": "pool",
    "move-share": "work",
    "uninstall": "spark-01",
}
LAB = SETTINGS | {
    "groups/clients": ["spark-01", "spark-02", "spark-03"],
    "spark-03": {"lab_links": [{"interface": "eth1", "network": "a"}], "lab_state": "retired"},
    "lab_shares/work/audit": True,
    "lab_monitoring": {"server": "store", "notify": "ada@example.edu"},
}


def having(*options):
    return [name for name in VERBS if OPTIONS[name].keys() >= set(options)]


REACHING_HOSTS = having("--inventory", "--forks")
ASKING = having("--forks", "--yes")


@pytest.fixture
def words(tmp_path):
    folder = labs.write(tmp_path / "lab", LAB)
    (folder / "group_vars/all/people.csv").write_text("user,uid,state,left_on\nomar,20005,left,2020-01-01\n")
    return lambda verb, *more: [*verb.split(), *ARGUMENTS.get(verb, "").split(), "-i", str(folder), *more]


@pytest.fixture
def runs(monkeypatch):
    """Stands in for ansible-playbook, and notes for each run whether it was in check mode."""
    rows = {
        "reboot": {"host": "spark-01", "turn": 1, "kernel": "6", "next_kernel": "7"}
        | {"is_finished": False, "findings": [], "obstacles": []},
        "grow": {"finished": True, "size_bytes": 1, "progress": "", "position": None},
    }

    def run_playbook(name, arguments, *_):
        noted.append("check" if "--check" in arguments else "real")
        signal.signal(signal.SIGINT, lambda *_: None)  # as ansible-runner does
        measured = [("spark-01", rows[name])] if name in rows else []
        return Outcome(ok=True, changes=[{"host": "spark-01", "change": "do it"}], measured=measured)

    noted, handler = [], signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(remote, "run_playbook", run_playbook)
    yield noted
    signal.signal(signal.SIGINT, handler)


def test_the_overview_has_every_verb_under_a_heading_with_its_whole_summary_on_one_line():
    overview = CliRunner().invoke(app, ["--help"], terminal_width=78).stdout
    rows = [re.split(r"\s{2,}", line.strip()) for line in overview.splitlines()]
    assert [name for name, verb in VERBS.items() if [name, summary_of(verb)] not in rows] == []
    assert "Verbs:" not in overview


@pytest.mark.parametrize("verb", VERBS)
def test_help_explains_every_argument_and_option_in_a_sentence(mountwright, verb):
    assert [each.name for each in VERBS[verb].params if not (each.help or "").endswith(".")] == []
    done = mountwright(*verb.split(), "--help")
    assert (done.returncode, re.findall(r"<\w.*|\{.*", done.stdout)) == (0, [])


def test_the_manual_has_every_verb_and_its_json():
    verbs, _, documents = (labs.ROOT / "docs/commands.md").read_text().partition("\n## JSON\n")
    for text in (verbs, documents):
        first_cells = "".join(re.findall(r"^\|[^|]*", text, re.MULTILINE))
        assert [name for name in VERBS if not re.search(f"`{name}[` ]", first_cells)] == []


def test_an_option_is_spelt_and_given_in_the_same_way_everywhere():
    spellings, meanings = {}, {}
    for verb, options in OPTIONS.items():
        for name, option in options.items():
            spellings.setdefault(name, set()).add((*option.opts, option.is_flag))
            if verb != "export kubernetes":  # its -n is kubectl's
                for spelling in option.opts:
                    meanings.setdefault(spelling, set()).add(name)
    assert {name: found for name, found in (*spellings.items(), *meanings.items()) if len(found) > 1} == {}


def test_options_come_with_their_companions():
    assert having("--json") == list(VERBS)
    assert having("--check") == having("--diff")
    assert set(ASKING) <= set(having("--check"))
    assert set(having("--inventory")) - set(having("--extra-vars", "--vault-id", "--ask-vault-pass")) == {"init"}
    assert having("--forks") == having("--user", "--private-key", "--become-method", "--ask-become-pass")


@pytest.mark.parametrize("verb", VERBS)
def test_a_wrong_option_exits_2_with_the_document_of_check(mountwright, verb):
    done = mountwright(*verb.split(), "--json", "--no-such-option")
    report = json.loads(done.stdout)
    assert (done.returncode, sorted(report), report["ok"]) == (2, ["errors", "ok", "warnings"], False)


@pytest.mark.parametrize("verb", REACHING_HOSTS)
def test_a_failed_run_exits_1_with_its_failures(mountwright, monkeypatch, words, verb):
    failure = {"host": "store", "task": "Look", "message": "Connection refused"}
    monkeypatch.setattr(remote, "run_playbook", lambda *_: Outcome(failures=[failure]))
    done = mountwright(*words(verb, "--json", *["--yes"] * (verb in ASKING)))
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], failure in report.get("failures", ())) == (1, False, True), report
    assert report.keys() >= ({"warnings", "checks", "changes"} if "--check" in OPTIONS[verb] else {"warnings"})


@pytest.mark.parametrize("verb", having("--check"))
def test_check_mode_needs_no_consent_and_reaches_every_run(mountwright, words, runs, verb):
    assert (mountwright(*words(verb, "--check", "--diff")).returncode, runs) == (0, ["check"])


@pytest.mark.parametrize("verb", ["reboot", "grow", "move-share", "people purge", "uninstall"])
def test_what_cannot_be_taken_back_has_yes(verb):
    assert verb in ASKING


@pytest.mark.parametrize("verb", ASKING)
@pytest.mark.parametrize(("has_terminal", "more"), [(False, []), (True, ["--json"])])
def test_a_script_without_yes_is_refused(mountwright, monkeypatch, words, runs, verb, has_terminal, more):
    monkeypatch.setattr(confirmation, "can_ask", lambda: has_terminal)
    done = mountwright(*words(verb, *more))
    assert (done.returncode, runs, "error: --yes" in done.stderr) == (2, [], True)


@pytest.mark.parametrize("verb", ASKING)
@pytest.mark.parametrize(("typed", "code", "expected"), [("n", 1, ["check"]), ("y", 0, ["check", "real"])])
def test_a_terminal_is_shown_the_work_and_asked(monkeypatch, words, runs, verb, typed, code, expected):
    monkeypatch.setattr(confirmation, "can_ask", lambda: True)
    done = CliRunner().invoke(app, words(verb), f"{typed}\n", catch_exceptions=False)
    assert (done.exit_code, runs) == (code, expected)
    if typed == "n":
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler, "Ctrl-C would not end the question"


@pytest.mark.parametrize("verb", [name for name in REACHING_HOSTS if "HOST..." in str(VERBS[name].params[0].metavar)])
def test_one_mistyped_host_among_several_stops_the_run(mountwright, words, runs, verb):
    done = mountwright(*words(verb, "spark-02", "sprak-01", "--json"))
    assert (done.returncode, runs, json.loads(done.stdout)["errors"][0]["path"]) == (2, [], "HOST")


def test_what_ansibles_own_libraries_deprecate_is_not_shown(monkeypatch, recwarn):
    def verb():
        for module in ("ansible._internal._ssh._ssh_agent", "mountwright.cli"):
            warnings.warn_explicit(module, CryptographyDeprecationWarning, "file", 1, module)

    monkeypatch.setattr(cli, "app", verb)
    cli.main()
    assert [str(each.message) for each in recwarn] == ["mountwright.cli"]
