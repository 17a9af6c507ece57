"""One share's repository, through restic 0.14 or later. No secret is on a command line or in a message."""

from __future__ import annotations

import json
import os
import re
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from ..core.commands import Output, execute
from ..core.faults import Fault, TimedOut
from ..core.plan.backup import Target
from ..core.units import DAY, MINUTE
from .keeping import Secrets
from .places import CACHE, RUNTIME, url_of

PROGRAM = "restic"
LONG_SECONDS = 14 * DAY
"""For what reads or writes a whole share."""
_SHORT_SECONDS = 30 * MINUTE
# Later versions try again for a quarter of an hour, which nobody at a terminal waits for.
_OPENING_SECONDS = 3 * MINUTE
# Before 0.17 every failure has status 1, and this hint is also given for a target that cannot be reached.
# S3 says of an unknown login, too, that it does not exist.
_ABSENT = re.compile(r"(?:key|bucket|file|>) does not exist|no such file or directory", re.IGNORECASE)
_HOST_ALIAS = "backup"


class WrongPassword(Fault):
    """The target has answered, so no link is missing."""


def literal(path: str) -> str:
    """As a pattern that matches only itself."""
    return re.sub(r"([\\*?\[\]])", r"\\\1", path)


def messages(text: str) -> Iterator[dict[str, Any]]:
    """The JSON lines among restic's output."""
    for line in text.split("\n"):
        if (start := line.find("{")) >= 0:
            try:
                yield json.loads(line[start:])
            except ValueError:
                continue


class Repository:
    def __init__(self, target: Target, secrets: Secrets, share: str, private: Path) -> None:
        self.target, self.secrets, self.url = target, secrets, url_of(target, share)
        self.options = [f"--cache-dir={CACHE}"]
        self.environment = {"RESTIC_REPOSITORY": self.url, "RESTIC_PASSWORD": secrets["password"]}
        # Progress as JSON would fill memory over days.
        self.environment["RESTIC_PROGRESS_FPS"] = "0.01"
        kind, login = self.url.partition(":")[0], target["login"]
        if secrets["authority"]:
            (private / "ca.pem").write_text(secrets["authority"])
            self.options.append(f"--cacert={private}/ca.pem")
        if kind == "sftp":
            self.options.append(f"--option=sftp.command={shlex.join(self._ssh(private))}")
        elif kind == "s3":
            self.environment |= {"AWS_ACCESS_KEY_ID": login or "", "AWS_SECRET_ACCESS_KEY": secrets["key"]}
        elif login:
            both = f"{quote(login, safe='')}:{quote(secrets['key'], safe='')}"
            self.environment["RESTIC_REPOSITORY"] = self.url.replace("://", f"://{both}@", 1)

    def _ssh(self, private: Path) -> list[str]:
        """It trusts the inventory's host key alone, and reads nothing of root's own settings."""
        (private / "known_hosts").write_text(f"{_HOST_ALIAS} {self.target['host_key']}\n")
        (private / "key").touch(0o600)
        (private / "key").write_text(self.secrets["key"] + "\n")
        settings = {
            "BatchMode": "yes",
            "ConnectTimeout": 30,
            "GlobalKnownHostsFile": os.devnull,
            "HostKeyAlias": _HOST_ALIAS,
            "IdentitiesOnly": "yes",
            "IdentityFile": private / "key",
            "Port": urlsplit(self.url).port or 22,
            "ServerAliveCountMax": 10,
            "ServerAliveInterval": 60,
            "StrictHostKeyChecking": "yes",
            "User": self.target["login"],
            "UserKnownHostsFile": private / "known_hosts",
        }
        options = [f"-o{key}={value}" for key, value in settings.items()]
        return ["ssh", "-F", os.devnull, *options, "-s", str(urlsplit(self.url).hostname), "sftp"]

    def command(self, *words: str) -> list[str]:
        # It must not write on after the run that started it was killed. On SIGINT it gives up its lock.
        return ["setpriv", "--pdeathsig=INT", PROGRAM, *self.options, *words]

    def attempt(self, *words: str, seconds: int = _SHORT_SECONDS, stdin: str = "", cwd: str = "/") -> Output:
        try:
            return execute(
                *self.command(*words), seconds=seconds, check=False, env=self.environment, stdin=stdin, cwd=cwd
            )
        except TimedOut:
            raise TimedOut(f"`restic {words[0]}` on {self.url} did not finish in {seconds} s.") from None

    def run(self, *words: str, seconds: int = _SHORT_SECONDS, stdin: str = "") -> str:
        output = self.attempt(*words, seconds=seconds, stdin=stdin)
        if output.code:
            raise self.failure(words[0], output)
        return output.text

    def failure(self, verb: str, output: Output) -> Fault:
        said = output.errors.strip() or output.text
        for secret in filter(None, (quote(self.secrets["key"], safe=""), self.secrets["key"])):
            said = said.replace(secret, "***")
        # restic often ends before it has passed on what ssh said.
        if "unable to start the sftp session" in said:
            said += ". Check that the backup server is up, and check `host_key`, `login` and lab_backup_key."
        return Fault(f"`restic {verb}` on {self.url} failed: {' '.join(said.split())[-600:]}")

    def identity(self) -> str | None:
        """None if the target answers, and has no such repository."""
        try:
            output = self.attempt("cat", "config", "--no-lock", "--no-cache", seconds=_OPENING_SECONDS)
        except TimedOut as fault:
            raise TimedOut(
                f"{fault} restic also retries a refused login. Check that the backup server is up, and check "
                "`login`, its key and `ca_file`."
            ) from None
        if not output.code:
            return str(json.loads(output.text)["id"])
        if "wrong password" in output.errors:
            raise WrongPassword(
                f"lab_backup_password does not open {self.url}. Put the password back that it was made with; "
                "docs/backup.md says how to change one."
            )
        if output.code == 10 or ("unable to open config" in output.errors and _ABSENT.search(output.errors)):
            return None
        raise self.failure("cat", output)

    def create(self) -> str:
        try:
            self.run("init")
        except Fault as fault:
            if "already contains" not in str(fault):
                raise
            raise Fault(
                f"{self.url} has a part of a repository, without its file `config`. If it holds no snapshots, its "
                "creation was interrupted: move that folder aside on the backup server, and run again. Otherwise it "
                "is damaged, and needs its `config` back."
            ) from None
        if identity := self.identity():
            return identity
        raise Fault(f"{self.url} is not there after `restic init`. Check the backup server's disk.")

    def restore(self, snapshot: str, paths: list[str], folder: Path, *options: str) -> None:
        """`folder` must be root's alone, since restic follows the links that it finds there."""
        version = re.search(r"restic (\d+)\.(\d+)", self.run("version"))
        if version and (int(version[1]), int(version[2])) >= (0, 15):
            options += ("--sparse",)
        only = [f"--include=/{literal(path)}" for path in paths]
        words = ["restore", snapshot, f"--target={folder}", "--verify", "--no-lock", *only, *options]
        output = self.attempt(*words, seconds=LONG_SECONDS)
        if output.code or "ignoring error" in output.errors:
            raise self.failure("restore", output)


@contextmanager
def opened(target: Target, secrets: Secrets, share: str) -> Iterator[Repository]:
    """Keys that must be files are so in memory, and only meanwhile."""
    with tempfile.TemporaryDirectory(prefix=f"{RUNTIME.name}-", dir=RUNTIME.parent) as private:
        yield Repository(target, secrets, share, Path(private))
