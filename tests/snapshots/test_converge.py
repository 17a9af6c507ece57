"""Setting snapshots up, on the fake host, and which of them stay."""

import errno
import os
from datetime import datetime
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.snapshots import checks, converge, schedule
from ansible_collections.mountwright.storage.plugins.module_utils.snapshots.places import PROGRAM, TIMER, VOLUMES
from ansible_collections.mountwright.storage.plugins.module_utils.snapshots.store import Snapshot, Store, Volume
from fake_lab import failure_of

KEEP = {"hourly": 0, "daily": 7, "weekly": 0}
HOME = {"share": "home", "path": "/srv/pool/home", "volume": "/srv/pool", "per_user": True, "keep": KEEP}


def arguments(*shares, staged=False):
    return converge.converge, list(shares), ["/srv/pool"], {"timer": "t\n", "service": "s\n"}, staged, lambda: b"zip"


def store():
    return Store.of("/srv/pool", "/srv/pool/home")


@pytest.fixture
def server(host, monkeypatch):
    host.mount("/srv/pool", "/dev/md0")
    monkeypatch.setattr(Volume, "obstacle", lambda _: None)
    monkeypatch.setattr(Volume, "is_short", lambda _: False)
    monkeypatch.setattr(converge, "_disinherit", lambda *_, **__: None)
    monkeypatch.setattr(converge, "_FIRST_SECONDS", 0)
    return host


def test_a_server_without_snapshots_gets_nothing(server):
    before = server.state()
    converge.converge(run := Run(), *arguments()[1:])
    assert (run.changes, server.state()) == ([], before)


def test_the_timer_stays_until_the_last_snapshot_has_expired(server):
    assert checks.check(HOME)[0] == "fault"
    server.converge(*arguments(HOME))
    assert TIMER in server.active and VOLUMES.read_text().endswith("\n/srv/pool\n")
    (kept := store().place / "2026-01-01_000000+0000").mkdir()
    server.converge(*arguments({**HOME, "share": "renamed"}))
    assert [each.path for each in store().snapshots()] == [kept]
    assert checks.check(HOME)[0] == "ok"
    server.converge(*arguments())
    assert kept.exists() and TIMER in server.active and not store().is_in_use()
    kept.rmdir()
    store().remove_if_empty()
    server.converge(*arguments())
    assert TIMER not in server.active and not PROGRAM.exists()


def test_a_stopped_timer_is_a_fault(server):
    server.converge(*arguments(HOME))
    server.active.remove(TIMER)
    assert checks.check(HOME) == (
        "fault",
        f"{TIMER} is not active and enabled, so no snapshot is taken or expires. Run site.yml.",
    )


def test_a_staged_server_starts_nothing_and_an_unmounted_volume_is_refused(server):
    server.unmount("/srv/pool")
    server.converge(*arguments(HOME, staged=True))
    assert PROGRAM.exists() and TIMER not in server.active
    assert "is not mounted" in failure_of(converge.converge, Run(), *arguments(HOME)[1:])
    assert not store().place.parent.exists()


def test_another_filesystem_is_told_and_fails_no_run(server):
    server.unmount("/srv/pool")
    server.mount("/srv/pool", "/dev/sdb", "ext4")
    server.converge(*arguments(HOME))
    assert checks.check(HOME)[0] == "warning" and "is ext4, not XFS" in checks.check(HOME)[1]


def test_a_full_volume_fails_no_run(server, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(converge, "_set_up", full)
    converge.converge(run := Run(), *arguments(HOME)[1:])
    assert "No space left" in run.warnings[0]


@pytest.mark.parametrize(
    ("keep", "taken", "gone"),
    [
        ({"daily": 2}, ["05T00", "06T00", "07T00", "07T09", "07T11"], ["05T00", "07T09"]),
        ({"hourly": 2, "weekly": 2}, ["01T00", "02T00", "05T00", "06T00", "07T09", "07T10"], ["02T00", "06T00"]),
        ({"daily": 1}, ["06T00", "07T00", "29T00"], ["06T00"]),
    ],
)
def test_the_first_of_each_period_stays_and_the_newest(keep, taken, gone):
    def at(moment):
        return int(datetime.fromisoformat(f"2026-01-{moment}:00").timestamp())

    snapshots = [Snapshot(name, Path(name), at(name)) for name in taken]
    settings = {"is_on": True, "keep": dict.fromkeys(KEEP, 0) | keep}
    assert [each.name for each in schedule.surplus(snapshots, settings, at("07T12"))] == gone
