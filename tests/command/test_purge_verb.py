import json
from datetime import datetime

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from mountwright.commands import remote
from mountwright.results import Outcome
from people_lab import KEY, Lab, changes

TODAY = f"{datetime.now().astimezone():%Y-%m-%d}"
ROSTER = f"""user,uid,name,groups,ssh_key,state,left_on
ida,20001,Ida Berg,vision,,,
kim,20002,Kim Roy,,,left,{TODAY}
lee,20003,,,,left,
max,20004,,,,locked,2020-01-01
omar,20005,Omar Said,vision,{KEY},left,2020-01-01
"""
SECRET = VaultSecret(b"sesame")


@pytest.fixture
def lab(tmp_path, monkeypatch, mountwright):
    def run_playbook(name, arguments, *_):
        made.runs.append("--check" in arguments)
        return made.outcome

    def purge(*words):
        done = mountwright("people", "purge", *words, "-i", made.folder, "--json")
        return {"exit": done.returncode, **json.loads(done.stdout)}

    made = Lab(tmp_path)
    made.roster.write_text(ROSTER)
    made.runs, made.outcome, made.purge = [], Outcome(ok=True), purge
    monkeypatch.setattr(remote, "run_playbook", run_playbook)
    return made


@pytest.mark.parametrize(
    ("user", "words"),
    [("ida", "not left"), ("kim", "left 0 days ago"), ("lee", "left_on"), ("max", "locked"), ("omra", "mean omar")],
)
def test_one_who_may_not_go_stops_all(lab, user, words):
    report = lab.purge("omar", user, "--yes")
    assert (report["exit"], lab.runs, lab.roster.read_text()) == (2, [], ROSTER)
    assert words in report["errors"][0]["message"] and report["errors"][0]["path"] == "USER"


def test_check_mode_only_looks_even_with_yes(lab):
    assert lab.purge("omar", "--check", "--yes")["purged"] == []
    assert (lab.runs, lab.roster.read_text()) == ([True], ROSTER)


def test_a_run_that_failed_marks_nobody(lab):
    lab.outcome.ok = False
    assert (lab.purge("omar", "--yes")["exit"], lab.roster.read_text()) == (1, ROSTER)


def test_a_desktop_that_is_off_is_named_and_the_purge_can_be_repeated(lab):
    lab.outcome.checks.append({"host": "spark-02", "check": "power", "subject": "ssh", "status": "off", "detail": ""})
    assert lab.purge("lee", "--grace-days=0", "--yes")["off"] == ["spark-02"]
    assert lab.purge("lee", "--yes")["purged"] == ["lee"]


def test_the_uid_stays_taken_and_the_same_person_returns_with_nothing(lab):
    assert lab.purge("omar", "--yes")["purged"] == ["omar"]
    assert list(lab.rows()["omar"].values()) == ["omar", "20005", "Omar Said", "", "", "purged", "2020-01-01"]
    assert "had this login" in lab.refusal("user,name\nomar,Omar Other\n", "--add-only")
    assert changes(lab.take("user,name\nomar,Omar Said\n", "--add-only")) == [("omar", "returns, to an empty folder")]
    assert (lab.rows()["omar"]["uid"], lab.rows()["omar"]["left_on"]) == ("20005", "")
    lab.roster.write_text("user,uid\nida,20001\n")
    assert lab.take("user\nnew\n", "--add-only")["changes"][0]["uid"] == 20006


@pytest.mark.parametrize("others", ["", "  ida: theirs  # stays\n"])
def test_the_hash_leaves_the_vault_and_the_rest_stays(lab, tmp_path, others):
    vault, library = lab.folder / "group_vars/all/vault.yml", VaultLib([("default", SECRET)])
    vault.write_bytes(library.encrypt(f'lab_password_hashes:\n  "omar": "hash"\n{others}other: 1\n', SECRET))
    (tmp_path / "key").write_text("sesame\n")
    assert lab.purge("omar", "--yes", "--vault-id", tmp_path / "key")["exit"] == 0
    assert library.decrypt(vault.read_bytes()).decode() == f"lab_password_hashes:\n{others}other: 1\n"


def test_a_grant_of_containers_is_forgotten(lab):
    lab.roster.write_text("user,uid,state,left_on,containers\nomar,20005,left,2020-01-01,docker podman\n")
    assert lab.purge("omar", "--yes")["purged"] == ["omar"]
    assert lab.rows()["omar"]["containers"] == ""


@pytest.mark.parametrize("written", ["2020/03/01", "2020-3-1 0:00", "2020.03.01"])
def test_a_day_that_a_spreadsheet_wrote_year_first_is_read(lab, written):
    lab.roster.write_text(f"user,uid,state,left_on\nomar,20005,left,{written}\n")
    assert lab.purge("omar", "--yes")["purged"] == ["omar"]


@pytest.mark.parametrize("written", ["01/03/2020", "43891", "2020-13-01"])
def test_any_other_day_is_shown_and_not_guessed(lab, written):
    lab.roster.write_text(f"user,uid,state,left_on\nomar,20005,left,{written}\n")
    message = lab.purge("omar", "--yes")["errors"][0]["message"]
    assert written in message and "--grace-days 0" not in message
