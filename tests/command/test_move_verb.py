import json

import pytest

from labs import write
from mountwright.commands.remote import Reach
from mountwright.results import Outcome

END = {"host": "store", "path": "/srv/pool/work"}
FOUND = ("store", {"route": {"share": "work", "source": END, "target": END, "to_beegfs": False, "to_cephfs": False}})


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["wrok", "--yes"], "no such share"),
        (["work"], "--yes"),
        (["work", "--remove-old=../x"], "no old copy"),
        (["work", "--list-old", "--remove-old=work-20270302T091405Z"], "cannot go with"),
    ],
)
def test_wrong_input_and_a_move_without_consent_reach_no_host(mountwright, tmp_path, words, named):
    write(tmp_path)
    done = mountwright("move-share", *words, "-i", tmp_path)
    assert done.returncode == 2
    assert named in done.stdout + done.stderr


@pytest.mark.parametrize(("is_unmoved", "then"), [(True, []), (False, ["move_share"])])
def test_after_ctrl_c_nobody_is_left_waiting(mountwright, monkeypatch, tmp_path, is_unmoved, then):
    write(tmp_path)
    closed = [
        ("store", {"is_unmoved": is_unmoved, "is_paused": False}),
        ("spark-01", {"is_unmoved": False, "is_paused": True}),
    ]
    outcomes, ran = [Outcome(measured=[FOUND]), Outcome(ok=True, measured=closed), Outcome(ok=True)], []
    monkeypatch.setattr(Reach, "run", lambda _, playbook, *__, **___: ran.append(playbook) or outcomes.pop(0))
    done = mountwright("move-share", "work", "--yes", "--json", "-i", tmp_path)
    assert (done.returncode, ran) == (1, ["move_share", "abort_move", *then])
    assert json.loads(done.stdout)["route"]["share"] == "work"


def test_old_copies_are_listed_by_name(mountwright, hosts_return, tmp_path):
    write(tmp_path)
    hosts_return(store={"measured": [{"path": "/srv/pool/.mountwright-moved/work-20270302T091405Z"}]})
    done = mountwright("move-share", "work", "--list-old", "--json", "-i", tmp_path)
    assert [each["name"] for each in json.loads(done.stdout)["old_copies"]] == ["work-20270302T091405Z"]
