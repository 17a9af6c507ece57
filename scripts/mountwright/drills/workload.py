"""The writers of one drill: where they can write, and whether all that they wrote is still there."""

import json
import os
import re
import shlex
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.shares import Mount
from ansible_collections.mountwright.storage.plugins.module_utils.shares.share_probe import identity
from mountwright.drills.writer import ARCHIVE, SOURCES, Audit
from mountwright.twin.driver import Driver

_PROGRAM = "/opt/writer.py"
_HOME = "/var/tmp"


class DrillFailed(AssertionError):
    pass


def wait_for(condition: Callable[[], object], what: str, seconds: int = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise DrillFailed(f"This did not happen within {seconds} s: {what}")
        time.sleep(3)


@dataclass
class Writer:
    twin: Driver
    host: str
    parent: str
    user: tuple[int, int]
    environment: dict[str, str] = field(default_factory=dict)
    name: str = field(default_factory=lambda: f"drill-{uuid.uuid4().hex[:8]}")

    @property
    def place(self) -> str:
        return f"{self.parent}/{self.name}"

    @property
    def _ledger(self) -> str:
        return f"{_HOME}/{self.name}"

    def _as_user(self, *words: str) -> list[str]:
        settings = [f"{key}={value}" for key, value in self.environment.items()]
        become = ["setpriv", f"--reuid={self.user[0]}", f"--regid={self.user[1]}", "--clear-groups"]
        return [*become, "env", f"HOME={_HOME}", *settings, *words]

    def _run(self, *words: str) -> str:
        return str(self.twin.host(self.host).check_output(shlex.join(["timeout", "-s", "KILL", "900", *words])))

    def start(self) -> None:
        self.twin.put(Path(__file__).with_name("writer.py"), self.host, _PROGRAM)
        self._run("sync", _PROGRAM)
        if self.place.startswith("/"):
            self._run(*self._as_user("mkdir", "-p", self.place))
        job = self._as_user("python3", _PROGRAM, "write", self.place, self._ledger)
        # systemd would expand a dollar sign in a user's path.
        self._run("systemd-run", "--collect", f"--unit={self.name}", *(word.replace("$", "$$") for word in job))

    def notes(self) -> list[str]:
        return list(self.twin.host(self.host).run("cat %s", self._ledger).stdout.splitlines())

    def acknowledged(self) -> set[str]:
        """The files' names."""
        return set(re.findall(r'^\["acknowledged", "(\w+)"', "\n".join(self.notes()), re.MULTILINE))

    def audit(self) -> Audit:
        self.twin.host(self.host).run("systemctl stop %s", self.name)
        found: Audit = json.loads(self._run(*self._as_user("python3", _PROGRAM, "audit", self.place, self._ledger)))
        if self.place.startswith("/") and not found["damaged"]:
            self._run(*self._as_user("rm", "-r", self.place))
        return found


class ArchiveWriter(Writer):
    """It is root, who has the write key on each of the archive's `writers`."""

    def __init__(self, twin: Driver, host: str) -> None:
        super().__init__(twin, host, f"{ARCHIVE}drills", (0, 0))

    @property
    def folder(self) -> str:
        """As the archive names it."""
        return self.place.removeprefix(ARCHIVE)

    def lost(self) -> set[str]:
        """Those of its files that the archive lists as lost."""
        listed = self._run("labdata", "archive", "lost").splitlines()
        return {name.removeprefix(f"{self.folder}/") for name in listed if name.startswith(f"{self.folder}/")}

    def put_again(self, name: str) -> None:
        source = f"{_HOME}/{SOURCES}/{self.folder}/{name}"
        self._run("labdata", "archive", "put", "--public", source, f"{self.place}/{name}")


class Workload:
    def __init__(self, twin: Driver, writers: Iterable[Writer]) -> None:
        self.twin, self.writers = twin, list(writers)
        for writer in self.writers:
            writer.start()
        self.require_progress()

    def require_progress(self, files: int = 3) -> None:
        for writer, before in [(writer, len(writer.acknowledged())) for writer in self.writers]:
            try:
                wait_for(lambda: len(writer.acknowledged()) >= before + files, f"writes to {writer.place}")  # noqa: B023
            except DrillFailed as failure:
                raise DrillFailed(f"{failure} on {writer.host}. Its last note: {writer.notes()[-1:]}") from None

    def restart_on(self, host: str) -> None:
        """After that host has booted."""
        for writer in self.writers:
            if writer.host == host:
                writer.start()

    def audit(self) -> str:
        """What to report, once writing goes on and all is read back from the disks."""
        if not self.writers:
            return "no client may write there, so no data was checked"
        self.require_progress()
        for guest in self.twin.blueprint.guests:
            self.twin.host(guest.name).check_output("sh -c %s", "echo 1 >/proc/sys/vm/drop_caches")
        found = [writer.audit() for writer in self.writers]
        if damaged := [each for result in found for each in result["damaged"]]:
            raise DrillFailed(f"{len(damaged)} acknowledged files are damaged: {damaged[:5]}")
        files, errors = sum(each["files"] for each in found), sum(each["errors"] for each in found)
        return f"all {files} acknowledged files are intact; jobs saw {errors or 'no'} errors"


def _room(mount: Mount) -> int:
    quota = mount["quota_bytes"] if mount["type"] == "nfs" else None
    return quota or 2**62


def writers_on_shares(twin: Driver, plan: Plan, shares: Iterable[str], without: str = "") -> list[Writer]:
    """One for each client that may write to one of the shares, in the roomiest."""
    users = [person["user"] for person in plan["people"] if person["state"] == "active"]
    writers, names = [], set(shares)
    for host, planned in plan["hosts"].items():
        writable = [each for each in planned["mounts"] if each["share"] in names and "rw" in each["options"]]
        usable = [each for each in writable if users or not each["per_user"]]
        if usable and host != without:
            mount = min(usable, key=lambda each: (each["per_user"], -_room(each)))
            folder = f"{mount['path']}/{users[0]}" if mount["per_user"] else mount["path"]
            mode, owner, group = twin.host(host).check_output("stat -c '%%a %%u %%g' %s", f"{folder}/").split()
            if user := identity(os.stat_result((int(mode, 8), 0, 0, 0, int(owner), int(group), 0, 0, 0, 0)), 0o7):
                writers.append(Writer(twin, host, folder, user))
    return writers


def writer_on_store(twin: Driver, plan: Plan, without: str = "") -> Writer:
    """With rclone on a server, since every lab has one, and with the twin's own root login."""
    servers = plan["minio"]["servers"]
    host = next((name for name in servers if name != without), without)
    twin.host(host).check_output("apt-get install --yes --no-install-recommends rclone")
    login = [twin.host(host).check_output(f"cat /etc/mountwright/minio/root-{part}") for part in ("user", "password")]
    settings = {"TYPE": "s3", "PROVIDER": "Minio", "ENDPOINT": servers[host]["url"]}
    settings |= {"ACCESS_KEY_ID": login[0], "SECRET_ACCESS_KEY": login[1]}
    environment = {f"RCLONE_CONFIG_TWIN_{key}": value for key, value in settings.items()}
    return Writer(
        twin, host, "twin:mountwright-drill", (65533, 65533), environment | {"RCLONE_NO_CHECK_CERTIFICATE": "1"}
    )
