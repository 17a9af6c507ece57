"""Desktops that are reserved for a group, in the plan and on a fake desktop."""

import os
from pathlib import Path

import pytest

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.people import reservations
from ansible_collections.mountwright.storage.plugins.module_utils.people.converge import check, converge
from ansible_collections.mountwright.storage.plugins.module_utils.people.databases import Database, Databases
from fake_desktop import DESKTOP, add_accounts, person
from rendering import config_files

PEOPLE, GROUPS = [person("ada", 20001, groups=["vision"]), person("bo", 20002)], {"vision": 30001}
RESERVED, HASH = DESKTOP | {"reserved_for": ["vision"]}, f"$6$salt${'x' * 86}"
DIRECTORY = {"servers": ["ldaps://ldap.test"], "base": "dc=test", "groups": ["lab", "vision"], "type": "rfc2307"}


def apply(run, place=RESERVED):
    converge(run, PEOPLE, GROUPS, place, {"bo": HASH}, "rules\n", False)


def expiry():
    return {user: row[7] for user, row in Database(Path("/etc/shadow")).rows.items() if row[7]}


@pytest.fixture
def desktop(host, monkeypatch):
    add_accounts(host)
    monkeypatch.setenv("SUDO_USER", "admin")
    apply(Run(), DESKTOP)
    return host


def test_others_are_turned_away_and_keep_their_jobs_and_their_own_password(desktop):
    job, shadow = desktop.process("train", 20002), Database(Path("/etc/shadow"))
    shadow.put(["bo", "$y$own", "20800", *shadow.rows["bo"][3:]])
    shadow.write()
    assert check(PEOPLE, GROUPS, RESERVED)[0] == "fault"
    assert "refuse new logins by bo" in desktop.converge(apply)
    assert (list(expiry()), job.exists()) == (["bo"], True)
    assert check(PEOPLE, GROUPS, RESERVED) == ("ok", "2 active, with logins only for vision")
    assert "allow logins again for bo" in desktop.converge(apply, DESKTOP)
    assert (expiry(), Database(Path("/etc/shadow")).rows["bo"][1]) == ({}, "$y$own")
    assert not os.path.exists(reservations.NOTICE)


def test_an_administrator_in_the_roster_is_not_locked_out(desktop, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "bo")
    assert "logs in as bo" in desktop.refusal(apply)
    desktop.write("/etc/group", Path("/etc/group").read_text() + "sudo:x:27:admin,bo\n")
    apply(Run())
    assert expiry() == {}


def test_an_administrator_from_the_directory_is_not_locked_out(desktop, monkeypatch):
    databases = Databases(Path("/etc"))
    reservations.spare_login_from_directory(databases, RESERVED)
    monkeypatch.setenv("SUDO_USER", "dee")
    desktop.answer("id", "lab\0vision\0")
    reservations.spare_login_from_directory(databases, RESERVED)
    desktop.answer("id", "lab\0")
    with pytest.raises(Fault, match="logs in as dee"):
        reservations.spare_login_from_directory(databases, RESERVED)


def test_with_a_directory_sssd_admits_only_those_groups():
    plan = labs.plan({"lab_people": {"directory": DIRECTORY}, "spark-01/lab_reserved_for": "vision"})
    for name, groups in {"spark-01": "vision", "spark-02": "lab, vision"}.items():
        assert f"simple_allow_groups = {groups}\n" in dict(config_files(plan, name))["directory/sssd.conf"]


@pytest.mark.parametrize("people", [{"groups": GROUPS}, {"directory": DIRECTORY}])
@pytest.mark.parametrize("written", ["visoin", ["vision", "campus"], {"vision": 1}])
def test_a_group_that_is_not_the_labs_is_refused(people, written):
    _, _, problems = labs.planned(labs.lab({"lab_people": people, "spark-01/lab_reserved_for": written}))
    assert [(each.path, each.host) for each in problems.errors] == [("lab_reserved_for", "spark-01")]


def test_a_group_without_members_is_warned_of():
    _, _, problems = labs.planned(labs.lab({"lab_people": {"groups": GROUPS}, "spark-01/lab_reserved_for": "Vision"}))
    assert "only administrators can log in" in labs.said(problems.warnings)
