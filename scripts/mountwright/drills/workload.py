"""The scribes of one drill: where they can write, and whether all that they wrote is still there."""

import json
import os
import shlex
import time
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible_collections.mountwright.storage.plugins.module_utils.share_probe import identity
from mountwright.twin.driver import Driver

_PROGRAM = "/opt/scribe.py"


class DrillFailed(AssertionError):
    pass


def wait_for(condition: Callable[[], object], what: str, seconds: int = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise DrillFailed(f"This did not happen within {seconds} s: {what}")
        time.sleep(3)


@dataclass
class Scribe:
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
        return f"/var/tmp/{self.name}"

    def _as_user(self, *words: str) -> list[str]:
        settings = [f"{key}={value}" for key, value in self.environment.items()]
        become = ["setpriv", f"--reuid={self.user[0]}", f"--regid={self.user[1]}", "--clear-groups"]
        return [*become, "env", "HOME=/var/tmp", *settings, *words]

    def _run(self, *words: str) -> str:
        return str(self.twin.host(self.host).check_output(shlex.join(["timeout", "-s", "KILL", "900", *words])))

    def start(self) -> None:
        self.twin.put(Path(__file__).with_name("scribe.py"), self.host, _PROGRAM)
        self._run("sync", _PROGRAM)
        if self.place.startswith("/"):
            self._run(*self._as_user("mkdir", "-p", self.place))
        job = self._as_user("python3", _PROGRAM, "write", self.place, self._ledger)
        # systemd would expand a dollar sign in a user's path.
        self._run("systemd-run", "--collect", f"--unit={self.name}", *(word.replace("$", "$$") for word in job))

    def notes(self) -> list[str]:
        return list(self.twin.host(self.host).run("cat %s", self._ledger).stdout.splitlines())

    def acknowledged(self) -> int:
        return sum(note.startswith('["acknowledged"') for note in self.notes())

    def audit(self) -> dict[str, Any]:
        self.twin.host(self.host).run("systemctl stop %s", self.name)
        found = json.loads(self._run(*self._as_user("python3", _PROGRAM, "audit", self.place, self._ledger)))
        if self.place.startswith("/") and not found["damaged"]:
            self._run(*self._as_user("rm", "-r", self.place))
        return dict(found)


class Workload:
    def __init__(self, twin: Driver, scribes: Iterable[Scribe]) -> None:
        self.twin, self.scribes = twin, list(scribes)
        for scribe in self.scribes:
            scribe.start()
        self.require_progress()

    def require_progress(self, files: int = 3) -> None:
        for scribe, before in [(scribe, scribe.acknowledged()) for scribe in self.scribes]:
            try:
                wait_for(lambda: scribe.acknowledged() >= before + files, f"writes to {scribe.place}")  # noqa: B023
            except DrillFailed as failure:
                raise DrillFailed(f"{failure} on {scribe.host}. Its last note: {scribe.notes()[-1:]}") from None

    def audit(self) -> str:
        """What to report, once writing goes on and all is read back from the disks."""
        if not self.scribes:
            return "no client may write there, so no data was checked"
        self.require_progress()
        for guest in self.twin.blueprint.guests:
            self.twin.host(guest.name).check_output("sh -c %s", "echo 1 >/proc/sys/vm/drop_caches")
        found = [scribe.audit() for scribe in self.scribes]
        if damaged := [each for result in found for each in result["damaged"]]:
            raise DrillFailed(f"{len(damaged)} acknowledged files are damaged: {damaged[:5]}")
        files, errors = (sum(result[key] for result in found) for key in ("files", "errors"))
        return f"all {files} acknowledged files are intact; jobs saw {errors or 'no'} errors"


def scribes_on_shares(twin: Driver, plan: dict[str, Any], shares: Iterable[str], without: str = "") -> list[Scribe]:
    """One for each client that may write to one of the shares, in the roomiest."""
    users = [person["user"] for person in plan["people"] if person["state"] == "active"]
    scribes, names = [], set(shares)
    for host, planned in plan["hosts"].items():
        writable = [each for each in planned["mounts"] if each["share"] in names and "rw" in each["options"]]
        usable = [each for each in writable if users or not each["per_user"]]
        if usable and host != without:
            mount = min(usable, key=lambda each: (each["per_user"], -(each["quota_bytes"] or 2**62)))
            folder = f"{mount['path']}/{users[0]}" if mount["per_user"] else mount["path"]
            mode, owner, group = twin.host(host).check_output("stat -c '%%a %%u %%g' %s", f"{folder}/").split()
            if user := identity(os.stat_result((int(mode, 8), 0, 0, 0, int(owner), int(group), 0, 0, 0, 0)), 0o7):
                scribes.append(Scribe(twin, host, folder, user))
    return scribes


def scribe_on_store(twin: Driver, plan: dict[str, Any], without: str = "") -> Scribe:
    """With rclone on a server, since every lab has one, and with the twin's own root login."""
    servers = plan["minio"]["servers"]
    host = next((name for name in servers if name != without), without)
    twin.host(host).check_output("apt-get install --yes --no-install-recommends rclone")
    login = [twin.host(host).check_output(f"cat /etc/mountwright/minio/root-{part}") for part in ("user", "password")]
    settings = {"TYPE": "s3", "PROVIDER": "Minio", "ENDPOINT": servers[host]["url"]}
    settings |= {"ACCESS_KEY_ID": login[0], "SECRET_ACCESS_KEY": login[1]}
    environment = {f"RCLONE_CONFIG_TWIN_{key}": value for key, value in settings.items()}
    return Scribe(
        twin, host, "twin:mountwright-drill", (65533, 65533), environment | {"RCLONE_NO_CHECK_CERTIFICATE": "1"}
    )
