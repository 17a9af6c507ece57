"""Class lists as people and learning systems write them. Everyone here is made up."""

import json
import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ansible_collections.mountwright.storage.plugins.plugin_utils.people import names, roster_file
from mountwright.cli import app
from mountwright.commands import people
from mountwright.inventory import InventoryOptions
from people_lab import KEY, ROSTER, Lab, changes, warned

OTHER_KEY = f"{KEY[:-1]}2"


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


CANVAS = f"""Student,ID,SIS User ID,SIS Login ID,Section,Status (881),Login (882)
,,,,,Manual Posting,
    Points Possible,,,,,1.00,5.00
"Berg, Ida",11,A7001,ida@uni.example,AI 2,0,4.00
"Roy, Kim",12,A7002,kim,AI 2,1,
"Student, Test",19,,{"5e" * 20},AI 2,,
"""
BLACKBOARD = """"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Availability"
"Berg"\t"Ida"\t"ida"\t"7001"\t"Yes"
"Said"\t"Omar"\t"omar"\t"7003"\t"No"
"Roy"\t"Kim"\t"kim"\t"7002"\t"Yes"
"Out"\t"Uma"\t"uma"\t"7004"\t"No"
"Lind_PreviewUser"\t"Bo"\t"blind_previewuser"\t""\t"Yes"
"""
# In each, ida stays as she is, kim is new and omar leaves. Then come the words that must be in a warning.
LISTS = {
    "canvas": (CANVAS, "Manual Posting", "Points Possible", "Student, Test"),
    "canvas, names apart": (
        "LastName;FirstName;ID;SIS Login ID\n    Mögliche Punkte;;;\nBerg;Ida;1;ida\nRoy;Kim;2;kim\n",
        "Mögliche Punkte",
    ),
    "canvas groups": ("name,user_id,login_id\nIda Berg,a71,ida\nKim Roy,a72,kim\n", "user_id"),
    "blackboard": (BLACKBOARD.encode("utf-16"), "uma", "PreviewUser"),
    "brightspace, one row added": (
        "Username,Last Name,First Name,End-of-Line Indicator\n#ida,Berg,Ida,#\nkim,Roy,Kim\n",
    ),
    "brightspace, both keys": ("OrgDefinedId,Username,Last Name,First Name\n#71,#IDA,Berg,Ida\n#72,#kim,Roy,Kim\n",),
    "brightspace, trimmed": ("Username,Name\n#ida,Ida Berg\n#kim,Kim Roy\n",),
    "brightspace, numbers": ("Username,Name,Email\n#71,Ida Berg,ida@uni.example\n#72,Kim Roy,kim@uni.example\n",),
    "moodle": (
        "First name,Last name,ID number,Email address,Groups\n"
        "Ida,Berg,1,ida@uni.example,Speech\nKim,Roy,2,kim@uni.example,Vision\n",
        "Groups",
    ),
    "moodle, no numbers": (
        'First name,Surname,Email address,Groups\nIda,Berg,ida@uni.example,"Lab A, Lab B"\nKim,Roy,kim@uni.example,\n',
        "Groups",
    ),
    "moodle grades": (
        "First name,Last name,Email address,Suspended\n"
        "Ida,Berg,ida@uni.example,\nKim,Roy,kim@uni.example,\nOmar,Said,omar@uni.example,Yes\n",
    ),
    "semicolons": ("user;name\nida;Berg, Ida\nkim;Kim Roy\n",),
    "tabs": ("user\tname\nida\tIda Berg\nkim\tKim Roy\n",),
    "bars": ("login|name\nida|Ida Berg\nkim|Kim Roy\n",),
    "another status": ("Login,Name,Status\nida,Ida Berg,Full-time\nkim,Kim Roy,Part-time\n", "Status"),
    "attendance": ("Login,Name,Status\nida,Ida Berg,Absent\nkim,Kim Roy,Present\n", "Status"),
    "two statuses": ("Login,Name,Status,Status\nida,,PhD,Enrolled\nkim,Kim Roy,MSc,Audit\nomar,,MSc,Dropped\n",),
    "an unknown status": ("Login,Name,Status\nida,,Enrolled\nkim,Kim Roy,Guest\numa,,Wait-listed\n", "Guest", "uma"),
    "a postal state": ("user,name,state\nida,,CA\nkim,Kim Roy,NY\n", "state"),
    "student numbers": ("Username,Name,UID\nida,,905000001\nkim,Kim Roy,905000002\n", "UID"),
    "student codes": ("Username,Name,uid\nida,,U-71\nkim,Kim Roy,U-72\n", "uid"),
    "a second ID": ("User ID,NetID,Name\ns71,ida,\ns72,kim,Kim Roy\n", "User ID"),
    "an ID beside an address": ("User ID,Email,Name\ns71,ida@uni.example,\ns72,Kim <kim@uni.example>,Kim Roy\n",),
    "a number under Student": ("Student,Name,Login,Key\n71,Ida Berg,ida,B12\n72,Kim Roy,kim,B13\n", "Key"),
    "two sections": ("Login,Name,Status\nida,,Dropped\nida,,Enrolled\nkim,Kim Roy,Enrolled\n",),
    "notes around it": ("E-mail,bo@uni.example\n\nName,Login\nIda Berg,ida\n# late, by a day\nKim Roy,kim\nTotal,2\n",),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_imports_as_it_comes_and_only_once(lab, kind):
    content, *named = LISTS[kind]
    report = lab.take(content)
    assert sorted(changes(report)) == [("kim", "new: Kim Roy"), ("omar", "leaves")]
    assert [word for word in named if word not in warned(report)] == []
    assert "Did you mean" not in warned(report)
    assert lab.roster.read_text().splitlines() == [
        "user,uid,name,groups,state,left_on",
        "ida,20001,Ida Berg,vision,,",
        f"omar,20002,Omar Said,,left,{datetime.now().astimezone():%Y-%m-%d}",
        "kim,20003,Kim Roy,,,",
    ]
    assert lab.take(content)["changes"] == []


@pytest.mark.parametrize(
    "content",
    ["user\nida\n#omar\n", 'Student,ID,SIS Login ID\n"Berg, Ida",1,ida\n"Said, Omar",2,\n'],
    ids=["comment", "no login"],
)
def test_nobody_leaves_because_their_row_was_passed_over(lab, content):
    report = lab.take(content)
    assert (report["changes"], report["totals"]["passed_over"]) == ([], 1)
    assert "row 3" in warned(report)


def test_an_option_names_the_user_column(lab):
    content = "Login,Kürzel\nx1,ida\nx2,omar\nx3,kim\n"
    assert "correct --user-column" in lab.refusal(content, "--user-column", "Kennung")
    assert "--user-column" in lab.refusal(content.replace("Login", "Nr"))
    assert changes(lab.take(content, "--user-column", "kürzel")) == [("kim", "new")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("user,groups\nida,Lab A\nomar,Lab B\n", "--ignore-column 'groups'"),
        ("user,Team\nida,vision\nomar,visoin\n", "Did you mean vision?"),
        ("user,name\nida,\n,Omar Said\n", "Row 3, user: it is empty"),
        ("Username\n7001\n", "--user-column"),
        ("user\nida\nvision\n", "row 3, user: a group has this name"),
        ("email\nkim@uni.example\nkim@firm.example\n", "row 2 has it too"),
        ('user,room,notes\nida,1,"late\nomar,2\n', "Row 2 runs on"),
        ("user,name\nida,\n#N/A,Omar Said\n", "row 3, user"),
        ("Username,End-of-Line Indicator\n#ida,#\n#omar said,#\n", "row 3, user"),
    ],
)
def test_one_error_names_the_list_and_the_way_out(lab, content, words):
    said = lab.refusal(content)
    assert said.startswith("class.csv: ")
    assert words in said


@pytest.mark.parametrize(
    ("encoding", "people"),
    [
        ("cp1250", ["Małgorzata Dąbrowska", "Michał Wiśniewski", "Żaneta Król"]),
        ("cp1254", ["Çağr\u0131 Öztürk", "İbrahim Şahin", "Gülşen Doğan"]),
        ("cp1252", ["François Lefèvre", "Jürgen Weiß", "João Conceição"]),
        ("gbk", ["王小明", "李华"]),
    ],
)
def test_names_survive_a_windows_code_page(lab, encoding, people):
    rows = "".join(f"u{number};{name}\r\n" for number, name in enumerate(people))
    report = lab.take(f"user;name\r\n{rows}".encode(encoding), "--add-only")
    assert [row["name"] for row in lab.rows().values()][2:] == people
    assert "--encoding" in warned(report)


def test_an_encoding_can_be_named_and_mends_a_misread_name(lab):
    lab.roster.write_text(f"user,uid,name\nlw,20001,{'Łukasz Wałęsa'.encode('cp1250').decode('cp1252')}\n")
    content = "user,name\nlw,Łukasz Wałęsa\n".encode("cp1250")
    assert "no encoding" in lab.refusal(content, "--encoding", "polish")
    assert "Unicode" not in warned(lab.take(content, "--encoding", "windows-1250"))
    assert lab.rows()["lw"]["name"] == "Łukasz Wałęsa"


@pytest.mark.parametrize("lock", ["locked", "Suspended", "disabled"])
def test_no_series_of_imports_lifts_a_lock(lab, lock):
    lab.roster.write_text(before := f"user,uid,state\nida,20001,\nomar,20002,{lock}\n")
    for row in ("omar,Dropped,", "omar,left,", "ida,,", "omar,Enrolled,", f"omar,active,{KEY}"):
        report = lab.take(f"user,Status,ssh_key\nida,,\n{row}\n", "--same-person", "omar")
        assert (report["changes"], lab.roster.read_text()) == ([], before)
    assert "is locked" in warned(report)


def test_a_suspension_from_a_course_is_no_lock_but_a_list_can_set_one(lab):
    lab.take("user,Status\nida,Suspended\nomar,locked\nkim,locked\n")
    assert [row["state"] for row in lab.rows().values()] == ["left", "locked", "locked"]


@pytest.mark.parametrize("state", ["active", "left", "locked"])
@pytest.mark.parametrize("options", [(), ("--add-only",)])
def test_an_account_is_not_given_to_another_person(lab, state, options):
    lab.roster.write_text(f"user,uid,name,state\niberg,20001,Ida Berg,{state}\n")
    assert "--same-person iberg" in lab.refusal(f"user,name,ssh_key\niberg,Ivo Berg,{KEY}\n", *options)


def test_a_shorter_name_does_not_open_the_way_for_another_person(lab):
    for name in ("Berg", "I. Berg"):
        assert lab.take(f"user,name\nida,{name}\n", "--add-only")["changes"] == []
    assert "Ida Berg has this login" in lab.refusal("user,name\nida,Ivo Berg\n")
    assert changes(lab.take("user,name\nida,Ida Holm\nomar,\n", "--same-person", "ida")) == [
        ("ida", "name: Ida Berg -> Ida Holm")
    ]


def test_a_new_roster_keeps_the_addresses_to_which_first_passwords_go(lab):
    lab.roster.unlink()
    lab.take("user,name,email\nkim,Kim Roy,kim@uni.example\n")
    assert lab.rows()["kim"]["email"] == "kim@uni.example"


def test_addresses_tell_people_apart_where_names_are_missing(lab):
    lab.roster.write_text("user,uid,email\n")
    lab.take("Email\nkim@uni.example\n")
    assert "kim@uni.example has this login" in lab.refusal("Email\nkim@firm.example\n")


LEAVER = "user,uid,name,email,state\nida,20001,{},berg@uni.example,left\n"


@pytest.mark.parametrize(("known", "listed"), [("Ida Berg", ""), ("", "Ida Berg"), ("Ida Berg", "I. Berg"), ("", "")])
def test_a_login_alone_does_not_hand_over_a_leavers_folder(lab, known, listed):
    lab.roster.write_text(LEAVER.format(known))
    assert "--same-person ida" in lab.refusal(content := f"user,name\nida,{listed}\n")
    assert ("ida", "returns") in changes(lab.take(content, "--same-person", "ida"))


@pytest.mark.parametrize(
    ("known", "row"), [("Ida Berg", '"BERG, Ida Maria",'), ("王小明", "王小明,"), ("Ida Berg", ",BERG@uni.example")]
)
def test_a_leaver_returns_by_their_full_name_or_their_address(lab, known, row):
    lab.roster.write_text(LEAVER.format(known))
    report = lab.take(f"user,name,email\nida,{row}\n")
    assert ("ida", "returns") in changes(report)
    assert "same person" not in warned(report)


def test_an_address_that_is_only_the_login_does_not_either(lab):
    lab.roster.write_text(LEAVER.format("Ida Berg").replace("berg@", "ida@"))
    assert "--same-person ida" in lab.refusal("Email\nIda@uni.example\n")


def test_a_row_that_is_commented_out_keeps_its_login_and_uid(lab):
    lab.roster.write_text(ROSTER.replace("omar", "#omar"))
    assert "whose row is gone" in lab.refusal("user\nida\nomar\n")
    assert [each["uid"] for each in lab.take("user\nida\nkim\n")["changes"]] == [20003]
    assert [each["uid"] for each in lab.take("user\nomar\n", "--add-only", "--same-person=omar")["changes"]] == [20002]


def test_a_second_account_for_one_name_is_pointed_out(lab):
    assert "ida in the roster has the same name" in warned(lab.take("email,name\nida.berg@uni.example,Ida Berg\n"))


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Ida Berg", "BERG, Ida Maria", True),
        ("Ida M. Berg", "Ida Maria Berg", True),
        ("Łukasz Król", "Lukasz Krol", True),
        ("Jürgen O'Neil", "Juergen ONeil", True),
        ("Wang Xiao Ming", "Xiaoming Wang", True),
        ("Ida M. Berg", "Ida K. Berg", False),
        ("Wei Li", "Li Li", False),
        ("Jörg Roth", "Jürg Roth", False),
        ("Sam Roy", "Sam Roy Jr.", False),
        ("王小明", "王小华", False),
    ],
)
def test_which_names_can_be_one_persons(one, other, alike):
    assert (names.are_alike(one, other), names.are_alike(other, one)) == (alike, alike)


def test_add_only_removes_nothing(lab):
    header = "user,uid,groups,quota,ssh_key,state"
    lab.roster.write_text(f"{header}\nida,20001,vision,1 TB,{KEY} old,\nomar,20002,,,,\nkim,20003,,,,\numa,20004,,,,\n")
    content = f"{header}\nida,,speech,5 GB,{OTHER_KEY},\nomar,,,5 GB,,\nkim,,,,,left\numa,,,2 TB,,\n"
    lab.take(content, "--add-only")
    assert [list(row.values())[2:] for row in lab.rows().values()] == [
        ["speech vision", "1 TB", f"{KEY} old\n{OTHER_KEY}", ""],
        ["", "", "", ""],
        ["", "", "", ""],
        ["", "2 TB", "", ""],
    ]
    assert lab.take(content, "--add-only")["changes"] == []
    lab.take(content)
    assert list(lab.rows()["ida"].values())[2:5] == ["speech", "5 GB", OTHER_KEY]


def test_it_lists_leavers_apart_and_ends_with_totals(lab):
    content = "user,groups\nida,speech\nkim,\n"
    shown = CliRunner().invoke(app, lab.arguments(content)).stdout
    rest, leavers = shown.split("Leavers")
    assert ("kim" in rest, "omar" in rest, "Omar Said" in leavers) == (True, False, True)
    assert shown.endswith("Totals: 1 new, 0 returning, 1 changed, 1 leaving, 0 unchanged, 0 passed over.\n")
    report = lab.take(content)
    assert (report["leavers"], report["totals"]["leaving"]) == (["omar"], 1)


def answer_yes_after(lab, monkeypatch, meanwhile, *options):
    def confirm(_question):
        meanwhile()
        return True

    monkeypatch.setattr(people.typer, "confirm", confirm)
    monkeypatch.setattr(people, "can_ask", lambda: True)
    return CliRunner().invoke(app, lab.arguments("user\nida\nomar\nkim\n", *options, name="first.csv"))


def test_an_import_that_waited_at_its_question_keeps_what_another_wrote(lab, monkeypatch):
    done = answer_yes_after(lab, monkeypatch, lambda: lab.take("user\numa\n", "--add-only"), "--add-only")
    assert [(user, row["uid"]) for user, row in lab.rows().items()][2:] == [("uma", "20003"), ("kim", "20004")]
    assert (done.exit_code, "20004" in done.stdout) == (0, True)


def test_a_yes_covers_only_the_changes_that_were_shown(lab, monkeypatch):
    done = answer_yes_after(lab, monkeypatch, lambda: lab.take("user\numa\n", "--add-only"))
    assert (done.exit_code, lab.roster.read_text()) == (2, f"{ROSTER}uma,20003,,\n")
    assert "Run the import again" in done.stderr


@pytest.mark.slow
def test_imports_at_once_lose_nobody(lab):
    program = Path(sys.executable).with_name("mountwright")
    with roster_file.locked(lab.roster):
        lists = [lab.arguments(f"user\n{user}\n", "--add-only", "--yes", name=user) for user in ("kim", "uma")]
        running = [subprocess.Popen([program, *words], stdout=subprocess.DEVNULL) for words in lists]
    assert [each.wait(120) for each in running] == [0, 0]
    assert sorted(row["uid"] for row in lab.rows().values()) == ["20001", "20002", "20003", "20004"]


def test_an_import_gives_up_on_a_roster_that_stays_locked(lab, monkeypatch):
    monkeypatch.setattr(roster_file, "LOCK_SECONDS", 0)
    with roster_file.locked(lab.roster):
        assert "another command has held it" in lab.refusal("user\nkim\n")


def second_inventory(lab):
    """Its host sorts first, which makes it the folder that relative paths start at."""
    folder = lab.folder.with_name("annex")
    folder.mkdir()
    host = {"annex-7": {"lab_links": [{"interface": "eth1", "network": "a"}]}}
    (folder / "hosts.yml").write_text(json.dumps({"clients": {"hosts": host}}))
    return folder


def test_several_inventories_share_one_roster(lab):
    annex = second_inventory(lab)
    assert [each["uid"] for each in lab.take("user\nkim\n", "--add-only", "-i", annex)["changes"]] == [20003]
    assert (list(lab.rows()), os.listdir(annex)) == (["ida", "omar", "kim"], ["hosts.yml"])
    planned = InventoryOptions([str(annex), str(lab.folder)]).plan()
    assert [person["user"] for person in planned.plan["people"]] == ["ida", "omar", "kim"]

    (annex / "group_vars/all").mkdir(parents=True)
    (annex / "group_vars/all/people.csv").write_text(ROSTER)
    assert "Join them into one" in lab.refusal("user\nkim\n", "-i", annex)


def test_a_first_roster_is_started_only_where_it_clearly_belongs(lab):
    annex = second_inventory(lab)
    lab.roster.unlink()
    (annex / "group_vars/all").mkdir(parents=True)
    assert "none of the inventories" in lab.take("user\nkim\n", "-i", annex)["errors"][0]["message"]
    (annex / "group_vars/all").rmdir()
    lab.take("user\nkim\n", "-i", annex)
    assert list(lab.rows()) == ["kim"]


def test_a_stored_roster_and_its_uids_open_whole(lab):
    """Headings that mean something in a class list stay the user's own here."""
    lab.roster.write_text(stored := "\ufeffAutumn\nLogin;UID;Name;Availability;SIS Login ID\nzoe;20001;'=Zoë;No;z1\n")
    uids = lab.roster.with_name("people.csv.uids")
    uids.write_text('{\n "version": 1,\n "uids": {\n  "20001": "zoe",\n  "20007": "gone"\n }\n}\n')
    assert changes(lab.take("user\nzoe\nkim\n")) == [("kim", "new")]
    assert lab.roster.read_text() == f"{stored}kim;20008;;;\n"
    assert json.loads(uids.read_text()) == {"version": 1, "uids": {"20001": "zoe", "20007": "gone", "20008": "kim"}}
