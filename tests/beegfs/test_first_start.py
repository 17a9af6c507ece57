"""A metadata target goes without `sync` for its first start, and never for longer."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import tool
from stand_in_beegfs import MANAGER, StandInBeegfs

TARGET = "/srv/t1"


class Killed(BaseException):
    pass


class SyncedTarget:
    def __init__(self, lab):
        self.lab, self.host = lab, lab.on(MANAGER)
        self.timers, self.had_sync_at_starts, self.kills_at_start, self.is_killed = [], [], False, False
        self._remount("remount,sync", TARGET)
        self.host.answer("mount -o", self._remount)
        self.host.answer("sync --file-system", "")
        self.host.answer("systemd-run", self._set_timer)
        self.host.on_start.append(self._note_start)

    @property
    def has_sync(self):
        return "sync" in self.host.mounts[TARGET][4].split(",")

    def waiting(self):
        return [command for unit, command in self.timers if unit in self.host.active]

    def converge(self):
        return str(self.lab.converge(self.lab.servers))

    def kill_a_run(self):
        self.kills_at_start = True
        with pytest.raises(Killed):
            self.lab.run(self.lab.servers)
        self.kills_at_start = self.is_killed = False

    def _remount(self, options, path):
        if self.is_killed:
            raise Killed  # a killed process runs no `finally`
        self.host.mount(path, self.host.mounts[path][3], "ext4", options.replace("remount", "rw"))

    def _set_timer(self, *words):
        (unit,) = [f"{word.removeprefix('--unit=')}.timer" for word in words if word.startswith("--unit=")]
        assert unit not in self.host.active
        self.host.active.add(unit)
        self.timers.append((unit, [word for word in words if not word.startswith("--")]))

    def _note_start(self, unit):
        if unit == "beegfs-meta.service":
            self.had_sync_at_starts.append(self.has_sync)
            if self.kills_at_start:
                self.is_killed = True
                raise Killed


@pytest.fixture
def target(machines):
    return SyncedTarget(StandInBeegfs(machines))


def test_only_a_new_metadata_target_starts_without_sync(target):
    assert f"suspend any `sync` on {TARGET}" in target.converge()
    assert target.has_sync and not target.waiting()
    target.host.active.remove("beegfs-meta.service")
    assert "`sync`" not in target.converge()
    assert target.had_sync_at_starts == [False, True]


def test_a_failed_query_does_not_take_sync_from_a_target_in_use(target, monkeypatch):
    target.converge()
    monkeypatch.setattr(tool, "targets_if_known", lambda cluster: {})  # what it gives when a query fails
    assert "`sync`" not in str(target.lab.run(target.lab.servers))


def test_after_a_killed_run_the_host_turns_sync_on_by_itself(target):
    target.kill_a_run()
    assert not target.has_sync
    (command,) = target.waiting()
    target.lab.on(MANAGER).execute(*command)
    assert target.has_sync


def test_the_run_after_a_killed_one_does_not_wait_for_that(target):
    target.kill_a_run()
    assert f"turn `sync` on again for {TARGET}" in target.converge()
    assert target.has_sync and not target.waiting()
