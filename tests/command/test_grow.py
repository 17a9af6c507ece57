"""The verb `grow` and the setting `spares`, up to where a host would be contacted."""

import json

import pytest
from typer.testing import CliRunner

import labs
from mountwright.cli import app
from mountwright.commands import confirmation, remote
from mountwright.results import Outcome

SPARE = "/dev/disk/by-id/nvme-S"


def state(position, changes=()):
    """Finished at no position."""
    row = {"finished": position is None, "size_bytes": 2**40, "progress": f"at {position}", "position": position}
    return Outcome(True, changes=[{"host": "store", "change": each} for each in changes], measured=[("store", row)])


@pytest.fixture
def run(tmp_path, monkeypatch):
    def with_rounds(rounds, *words, typed=None):
        asked = []
        monkeypatch.setattr(remote.Reach, "run", lambda _, *given, quiet: asked.append(given) or rounds.pop(0))
        monkeypatch.setattr(confirmation, "can_ask", lambda: True)
        return CliRunner().invoke(app, ["grow", "pool", "-i", str(labs.write(tmp_path / "lab")), *words], typed), asked

    return with_rounds


def test_it_follows_md_to_the_end_and_keeps_every_change(run):
    done, _ = run([state(1, ["reshape"]), state(2), state(None, ["grow"])], "--yes", "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["finished"]) == (0, True)
    assert [each["change"] for each in report["changes"]] == ["reshape", "grow"]


def test_without_waiting_it_is_not_finished(run):
    assert json.loads(run([state(1)], "--yes", "--json", "--no-wait")[0].stdout)["finished"] is False


def test_an_array_that_is_stuck_is_a_fault(run):
    done, _ = run([state(7) for _ in range(40)], "--yes", "--json")
    assert (done.exit_code, "no progress" in done.stdout) == (1, True)


def test_a_no_changes_nothing(run):
    done, asked = run([state(0, ["reshape"])], typed="n\n")
    assert (done.exit_code, ["--check" in each for each in asked]) == (1, [True])


@pytest.mark.parametrize(
    ("volume", "words"),
    [
        ({"raid": 0, "disks": labs.DISKS, "spares": [SPARE]}, "RAID 0"),
        ({"device": labs.DISKS[0], "spares": [SPARE]}, "with `disks` only"),
        ({"raid": 5, "disks": labs.DISKS, "spares": labs.DISKS[:1]}, "named twice"),
    ],
)
def test_spares_that_cannot_serve_are_refused(tmp_path, volume, words):
    folder = labs.write(tmp_path / "lab", {"store/lab_volumes/pool": {"mount": "/srv/pool", **volume}})
    (error,) = json.loads(CliRunner().invoke(app, ["check", "--json", "-i", str(folder)]).stdout)["errors"]
    assert (error["path"], words in error["message"]) == ("lab_volumes.pool.spares", True)
