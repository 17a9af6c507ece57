import json

import pytest
from typer.testing import CliRunner

import labs
from mountwright.cli import app
from mountwright.inventory import InventoryOptions

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGjP6cE7Lq0m0yU0m3o7mM6l8u1u0N0b6Qm0y6bq0Zx1 zoe@laptop"
CLEAN = f'user,uid,name,groups,quota,ssh_key,state\nzoe,20001,"Müller, Zoë",vision,1.5 TB,{KEY},\nbo,20002,Bo,,,,left\n'
PEOPLE = {
    "lab_people": {"roster": "group_vars/all/people.csv", "groups": {"vision": 30001}},
    "lab_shares/people": {"server": "store", "volume": "pool", "mount": "/shared/people", "per_user": True},
}
SEMICOLONS = f"User Name;UID;Full name;Group;Quota;SSH Key;Status\r\nzoe;20.001;Müller, Zoë;Vision;1,5 TB;{KEY};Active\r\n;;;;;;\r\nbo;20002,0;Bo;;;;inactive\r\n"  # fmt: skip # noqa: E501


def planned(folder, content, changes=None):
    labs.write(folder, PEOPLE | (changes or {}))
    (folder / "group_vars/all/people.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return InventoryOptions([str(folder)]).plan()


def test_people_get_accounts_everywhere_and_logins_on_desktops(tmp_path):
    plan = planned(tmp_path, CLEAN, {"lab_shares/work/group": "vision"}).plan
    assert plan["people"][0] == {
        "user": "zoe",
        "uid": 20001,
        "name": "Müller, Zoë",
        "groups": ["vision"],
        "state": "active",
        "quota_bytes": 1_500_000_000_000,
        "ssh_keys": [KEY],
    }
    store, desktop = plan["hosts"]["store"], plan["hosts"]["spark-01"]
    assert (store["accounts"]["logins"], desktop["accounts"]["links"]) == (False, {"people": "/shared/people"})
    assert {each["share"]: (each["group"], each["default_mode"]) for each in store["folders"]} == {
        "models": (None, "0755"),
        "work": ("30001", "2775"),
        "people": (None, "0755"),
    }


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r").encode("mac_roman"),
        f"Class of 2027,,\n\n{CLEAN}\n\n",
        SEMICOLONS.encode("cp1252"),
        CLEAN.replace("20001", "2.0001E+04"),
        f"sep=;\r\n{SEMICOLONS}",
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
    ],
    ids=range(9),
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert planned(tmp_path / "saved", saved).plan["people"] == planned(tmp_path / "clean", CLEAN).plan["people"]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("zoe,20003,Z", "row 4, user: row 2 has it too"),
        ("cy,20002,C", "row 4, uid: row 3 has it too"),
        ("cy,999,C", "belongs to the system"),
        ("cy,65534,C", "belongs to the system"),
        ("cy,2.10E+04,C", "not a whole number"),
        ("#REF!,20003,C", "cannot be an account's name"),
        ("cy,,C", "row 4, uid"),
        ("cy,30001,C", "the group vision has this number"),
        ("../cy,20003,C", "cannot be an account's name"),
        ("cy,20003,C,visoin", "Did you mean vision?"),
        ("cy,20003,C,,50", "with its unit"),
        ('cy,20003,C,,"1,500 GB"', "thousands or decimals"),
        (f"cy,20003,C,,,{KEY[:60]}", "not a whole SSH public key"),
        (f'cy,20003,C,,,"command=x {KEY}"', "with no options"),
        ("cy,20003,C,,,,gone?", "active or left"),
        ("cy,20003,C,,,,,surplus", "more cells"),
        ('cy,20003,"C,,,,\ndee,20004,D,,,,', "quotation mark"),
    ],
)
def test_a_mistake_is_named_with_its_row(tmp_path, row, words):
    (error,) = planned(tmp_path, f"{CLEAN}{row}\n").problems.errors
    assert words in error.message
    assert "ow 4" in error.message


@pytest.mark.parametrize(
    "content",
    ["user,uid,password\nzoe,20001,hunter2\n", "user,uid,ssh_key\nzoe,20001,BEGIN OPENSSH PRIVATE KEY hunter2\n", ""],
)
def test_a_secret_or_an_empty_file_is_refused_and_not_shown(tmp_path, content):
    (error,) = planned(tmp_path, content).problems.errors
    assert "hunter2" not in error.message


def test_a_roster_in_a_code_page_says_how_it_was_read(tmp_path):
    found = planned(tmp_path, "user;uid;name\nmd;20001;Małgorzata Dąbrowska\n".encode("cp1250"))
    assert found.plan["people"][0]["name"] == "Małgorzata Dąbrowska"
    assert "was read as Windows-1250" in labs.said(found.problems.warnings)


def import_list(folder, name, *options):
    words = ["people", "import", str(folder.parent / name), "-i", str(folder), "--json", *options]
    done = CliRunner().invoke(app, words, catch_exceptions=False)
    return json.loads(done.stdout)


def test_an_import_shows_first_keeps_leavers_and_never_reuses_a_uid(tmp_path):
    import openpyxl

    folder = tmp_path / "lab"
    roster = folder / "group_vars/all/people.csv"
    planned(folder, SEMICOLONS.replace("Status", "Status;Room").replace("Active", "Active;B12").encode("cp1252"))
    book = openpyxl.Workbook()
    for row in (
        ["Autumn term"],
        [],
        ["E-mail", "First name", "Last name"],
        ["Bo@uni.example", "Bo"],
        ["cy@uni.example", "@SUM(1)", "Ö"],
    ):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")

    before = roster.read_bytes()
    shown = import_list(folder, "class.xlsx")
    assert [(each["user"], each["uid"], each["change"]) for each in shown["changes"]] == [
        ("bo", 20002, "returns"),
        ("cy", 20003, "new: @SUM(1) Ö"),
        ("zoe", 20001, "leaves"),
    ]
    assert roster.read_bytes() == before

    assert import_list(folder, "class.xlsx", "--yes")["written"]
    assert import_list(folder, "class.xlsx")["changes"] == []
    lines = roster.read_text().splitlines()
    assert ("left;B12;2" in lines[1], lines[3].startswith("cy;20003;'@SUM(1) Ö;")) == (True, True)

    roster.write_text("\n".join([*lines[:3], "dee;20003"]))
    assert "given to cy" in InventoryOptions([str(folder)]).plan().problems.errors[0].message
    roster.write_text("\n".join(lines[:3]))
    (tmp_path / "late.csv").write_text("login\ndee\n")
    assert [each["uid"] for each in import_list(folder, "late.csv", "--add-only")["changes"]] == [20004]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("user,uid\nzoe,20050", "never changes"),
        ("user,uid\ncy,20002", "given to bo"),
        ("user,groups\ncy,x", "no such group"),
        ("user\n", "nobody"),
        ("user,name\nbo,Jane Doe", "Bo, who has left, had this login"),
        ("email\nbackup@uni.example", "belongs to the system"),
    ],
)
def test_a_bad_class_list_leaves_the_roster_as_it_is(tmp_path, content, words):
    planned(tmp_path / "lab", CLEAN)
    (tmp_path / "class.csv").write_text(content)
    assert words in import_list(tmp_path / "lab", "class.csv", "--yes")["errors"][0]["message"]
    assert (tmp_path / "lab/group_vars/all/people.csv").read_text() == CLEAN


def test_odd_cells_drop_nobody_and_a_suspension_outlasts_an_import(tmp_path):
    planned(tmp_path / "lab", CLEAN.replace("left", "locked"))
    rows = "No,Name,User ID,Email,Role\n#1,Bo,77,bo@x.example,User\n#2,Émile O\u2019Neil,78,cy@x.example,User\n"
    (tmp_path / "class.csv").write_bytes(rows.encode("cp1252"))
    changes = import_list(tmp_path / "lab", "class.csv", "--add-only")["changes"]
    assert [(each["user"], each["change"]) for each in changes] == [("cy", "new: Émile O\u2019Neil")]
