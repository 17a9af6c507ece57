"""Lists of several courses, and staff. Everyone here is made up."""

import pytest

from people_lab import Lab, changes, warned

ROSTER = """user,uid,name,groups,state
prof,20001,Pat Prof,vision,staff
phd,20002,Fay Doc,,
ida,20003,Ida Berg,vision,
"""


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path, groups={"vision": 30001, "ai101": 30002, "ai202": 30003})
    made.roster.write_text(ROSTER)
    return made


def course(lab, group, users, *options):
    return lab.take("\n".join(["user", *users.split()]), *(["--group", group] if group else []), *options)


def standing(lab, user):
    row = lab.rows()[user]
    return row["state"] or "active", row["groups"]


def test_a_list_joins_its_group_and_nobody_outside_is_judged(lab):
    report = lab.take("Email,Name\nkim@uni.example,Kim Roy\nida@uni.example,Ida Berg\n", "--group", "AI101")
    assert changes(report) == [
        ("kim", "new: Kim Roy"),
        ("ida", "email: ida@uni.example"),
        ("ida", "groups: vision -> ai101 vision"),
    ]
    assert (standing(lab, "kim"), lab.rows()["kim"]["email"]) == (("active", "ai101"), "kim@uni.example")
    assert standing(lab, "phd") == ("active", "")


def test_a_student_of_two_courses_leaves_with_the_second(lab):
    course(lab, "ai101", "kim bo")
    course(lab, "ai202", "kim")
    report = course(lab, "ai101", "prof")
    assert report["leavers"] == ["bo"] and ("kim", "is out of ai101, and stays for ai202") in changes(report)
    assert (standing(lab, "kim"), standing(lab, "bo")) == (("active", "ai202"), ("left", ""))
    assert course(lab, "ai202", "prof")["leavers"] == ["kim"]


def test_whoever_was_in_the_lab_before_a_course_outlasts_it(lab):
    course(lab, "ai101", "phd ida")
    course(lab, "ai202", "phd")
    assert [course(lab, group, "prof")["leavers"] for group in ("ai101", "ai202")] == [[], []]
    assert (standing(lab, "phd"), standing(lab, "ida")) == (("active", ""), ("active", "vision"))


def test_a_group_that_was_filled_by_hand_is_judged_too(lab):
    assert course(lab, "vision", "kim")["leavers"] == ["ida"]


def test_dropping_a_course_ends_only_that_course(lab):
    course(lab, "ai101", "kim ida")
    report = lab.take("user,status\nkim,dropped\nida,dropped\nphd,dropped\n", "--group", "ai101")
    assert changes(report) == [("kim", "leaves"), ("ida", "is out of ai101, and stays for vision")]


def test_the_labs_own_list_takes_nobody_out_of_a_course(lab):
    course(lab, "ai101", "kim bo phd ida")
    report = lab.take("user,groups\nbo,vision\n")
    assert report["leavers"] == [] and "keep their other groups too: ida." in warned(report)
    assert standing(lab, "bo") == ("active", "ai101 vision")
    assert course(lab, "ai101", "prof")["leavers"] == ["kim", "phd"]
    assert course(lab, None, "prof")["leavers"] == ["bo", "ida"]


@pytest.mark.parametrize(("options", "leavers"), [((), []), (("--add-only",), ["kim"])])
def test_only_a_whole_list_of_the_lab_keeps_a_student_beyond_the_course(lab, options, leavers):
    course(lab, "ai101", "kim")
    course(lab, None, "kim phd ida", *options)
    assert course(lab, "ai101", "prof")["leavers"] == leavers


def test_a_course_that_was_removed_by_hand_keeps_nobody(lab):
    course(lab, "ai101", "kim")
    lab.roster.write_text(lab.roster.read_text().replace(",ai101,", ",,"))
    assert course(lab, None, "phd ida")["leavers"] == ["kim"]


def test_a_course_does_not_give_a_leaver_their_old_groups(lab):
    course(lab, None, "phd")
    course(lab, "ai101", "ida", "--same-person", "ida")
    assert standing(lab, "ida") == ("active", "ai101")
    assert course(lab, "ai101", "prof")["leavers"] == ["ida"]


def test_each_import_changes_nothing_the_second_time(lab):
    for step in [("ai101", "kim phd prof"), ("ai202", "kim ida"), (None, "kim ida"), ("ai101", "bo"), (None, "prof")]:
        assert course(lab, *step)["written"]
        assert changes(course(lab, *step)) == []


def test_a_group_without_a_number_is_refused_with_a_free_one(lab):
    lab.roster.write_text(f"{ROSTER}old,30004,Old Timer,,left\n")
    assert "Add `robots: 30005` to lab_people.groups" in lab.refusal("user\nkim\n", "--group", "robots")
    assert "did you mean ai101" in lab.refusal("user\nkim\n", "--group", "ai1o1")
    assert "cannot be a group's name" in lab.refusal("user\nkim\n", "--group", "")


@pytest.mark.parametrize("options", [(), ("--group", "vision")])
@pytest.mark.parametrize("row", ["", "prof,left,", "prof,locked,", "prof,,ai101"])
def test_no_list_takes_anything_from_staff(lab, row, options):
    lab.take(f"user,state,groups\nida,active,\n{row}\n", *options)
    state, groups = standing(lab, "prof")
    assert state == "staff" and "vision" in groups


def test_only_the_operator_makes_staff(lab):
    report = lab.take("user,state\nta,active\nkim,staff\n", "--staff", "phd,TA")
    assert changes(report) == [("phd", "becomes staff"), ("ta", "new, staff"), ("kim", "new"), ("ida", "leaves")]
    assert course(lab, None, "bo")["leavers"] == ["kim"]
    for user in ("ida", "nemo"):
        assert "neither active in the roster nor new" in lab.refusal("user\nbo\n", "--staff", user)


def test_a_course_locks_nobody_out_of_the_lab(lab):
    course(lab, "ai101", "ida")
    lab.take("user,state\nida,locked\nphd,locked\nprof,\n", "--group", "ai101")
    assert (standing(lab, "ida"), standing(lab, "phd")) == (("active", "vision"), ("active", ""))
