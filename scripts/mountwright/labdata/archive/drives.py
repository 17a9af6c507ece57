"""One server's disks. Files lie under their own names, so that they can be read with no software of ours."""

import errno
import io
import json
import os
import secrets
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock

from .. import blocks, files
from ..failures import Failure, explain
from ..progress import UNSEEN
from .protocol import Record, Refusal

_CHECKSUM = "user.sha256"
_PROBE_SECONDS = 20  # enough for a disk to spin up
_STALE_SECONDS = 3600


def _checksum(path: Path) -> str:
    return blocks.checksum(path, UNSEEN, alone=True)


def is_booting() -> bool:
    """The service starts before the disks are mounted, so that it waits for no dead one."""
    if not os.path.isdir("/run/systemd/system"):
        return False
    with suppress(OSError, subprocess.TimeoutExpired):
        asked = subprocess.run(["systemctl", "is-system-running"], capture_output=True, timeout=5, check=False)
        return asked.stdout.strip() not in (b"running", b"degraded", b"maintenance")
    return True


class Drive:
    def __init__(self, slot: str, mount: str) -> None:
        self.slot, self.mount, self.top = slot, mount, Path(mount, "archive")

    def identity(self) -> str:
        """Read from the disk itself each time, so that nothing is written where no disk is."""
        if not os.path.ismount(self.mount):
            raise Refusal(503, f"nothing is mounted at {self.mount}")
        try:
            with open(self.top / "drive.json", "rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                stored = json.load(file)
            if stored["version"] != 1:
                raise Refusal(503, f"{self.top} has format {stored['version']}, from a newer Mountwright")
            return str(stored["drives"]["own"]["id"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise Refusal(503, f"{self.top}/drive.json cannot be read ({getattr(error, 'strerror', error)})") from None

    def state(self) -> Record:
        try:
            identity, space = self.identity(), os.statvfs(self.top)
            for upload in (self.top / "incoming").iterdir():
                with suppress(OSError):
                    if upload.stat().st_mtime < time.time() - _STALE_SECONDS:
                        upload.unlink()
        except (Failure, OSError) as error:
            return {"slot": self.slot, "fault": explain(error)}
        sizes = {"free": space.f_bavail * space.f_frsize, "size": space.f_blocks * space.f_frsize}
        return {"slot": self.slot, "id": identity, "writable": not space.f_flag & os.ST_RDONLY, **sizes}

    def describe(self, name: str) -> Record | None:
        path = self.top / "files" / name
        if not path.is_file():
            return None
        try:
            digest = os.getxattr(path, _CHECKSUM).decode()
        except OSError as error:
            if error.errno not in (errno.ENODATA, errno.ENOTSUP):
                raise
            digest = _checksum(path)  # one that was put there by hand
        status = path.stat()
        return {"name": name, "bytes": status.st_size, "sha256": digest, "written_at": status.st_mtime}

    def scan(self) -> Iterator[Record]:
        def fail(error: OSError) -> None:
            raise error

        for folder, _, names in os.walk(top := self.top / "files", onerror=fail):
            yield from filter(None, (self.describe(str(Path(folder, name).relative_to(top))) for name in names))

    def store(self, name: str, body: io.BufferedIOBase, size: int, is_right: Callable[[str], bool]) -> None:
        draft, final = self.top / "incoming" / secrets.token_hex(16), self.top / "files" / name
        try:
            if not (digest := blocks.receive(body, size, draft)) or not is_right(digest):
                raise Refusal(400, f"{name} arrived with another checksum, so it changed or was cut short. Run again.")
            with open(draft, "rb") as file:
                with suppress(OSError):
                    os.setxattr(draft, _CHECKSUM, digest.encode())
                os.fsync(file.fileno())
            final.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(draft, final)  # unlike a rename, it replaces nothing
            except FileExistsError:
                if (found := self.describe(name)) and found["sha256"] == digest != _checksum(final):
                    draft.rename(final)  # a damaged copy of this very file
            for folder in final.parents[: name.count("/") + 1]:
                files.sync_folder(folder)
        finally:
            with suppress(OSError):
                draft.unlink()


class Shelf:
    def __init__(self, mounts: Mapping[str, str]) -> None:
        self.drives = {slot: Drive(slot, mount) for slot, mount in mounts.items()}
        self._threads, self._lock = ThreadPoolExecutor(len(mounts) or 1), Lock()
        self._is_booting = True
        self._probes: dict[str, tuple[Future[Record], float]] = {}

    def states(self) -> list[Record]:
        """A disk that hangs costs one thread, and is waited for once."""
        may_come = self._is_booting = self._is_booting and is_booting()  # first, or a late mount could fall between
        with self._lock:
            for slot, drive in self.drives.items():
                if slot not in self._probes or self._probes[slot][0].done():
                    self._probes[slot] = self._threads.submit(drive.state), time.monotonic() + _PROBE_SECONDS
            probes = dict(self._probes)
        for probe, deadline in probes.values():
            wait([probe], max(deadline - time.monotonic(), 0))
        states = [
            probe.result() if probe.done() else {"slot": slot, "fault": f"it did not answer in {_PROBE_SECONDS} s"}
            for slot, (probe, _) in probes.items()
        ]
        return [each | {"may_come": may_come} if "fault" in each else each for each in states]

    def drive(self, slot: str, identity: str) -> Drive:
        if slot not in self.drives or self.drives[slot].identity() != identity:
            raise Refusal(503, f"slot {slot} holds another drive now")
        return self.drives[slot]
