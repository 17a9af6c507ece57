"""Configuration files that we own. Their first line says so, and we replace or remove no file without it.

Whatever is kept through this module gets a checksum on the host, from which `drift` tells that it was edited.
"""

from __future__ import annotations

import hashlib
import io
import json
import os
import stat
import tempfile
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path

from .faults import Fault
from .run import Run

MARKER = "# Written by Mountwright ("
CHECKSUMS = Path("/var/lib/mountwright/checksums")
"""One record for each file, so that keeping a file costs the same however many there are."""
_CHECKSUM_VERSION = 1


def read(path: str | Path) -> str:
    """The text of a file, or nothing if there is none."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def replace(path: Path, text: str | bytes, mode: int, owner: tuple[int, int] = (-1, -1)) -> None:
    """After a power cut the file is either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".mountwright-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(text if isinstance(text, bytes) else text.encode(errors="surrogateescape"))
            file.flush()
            os.chown(handle, *owner)
            os.chmod(handle, mode)
            os.fsync(handle)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@dataclass(frozen=True)
class Checksum:
    """A file as a run left it."""

    path: str
    sha256: str
    mode: int
    owner: int
    group: int | None
    """None where any will do."""
    has_marker: bool

    @classmethod
    def of(cls, path: Path, content: bytes, mode: int, owner: int, group: int | None = None) -> Checksum:
        digest = hashlib.sha256(content).hexdigest()
        return cls(str(path), digest, mode, owner, group, content.startswith(MARKER.encode()))

    @classmethod
    def as_found(cls, path: Path) -> Checksum:
        found = path.stat()
        return cls.of(path, path.read_bytes(), found.st_mode & 0o7777, found.st_uid)

    @classmethod
    def load(cls, record: Path) -> Checksum | None:
        """One that is damaged, or of another version, is as good as none: the next run makes it anew."""
        try:
            stored = json.loads(record.read_bytes())
            return cls(**stored["file"]) if stored["version"] == _CHECKSUM_VERSION else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def difference(self) -> str | None:
        try:
            found = os.lstat(self.path)
        except OSError:
            return "was deleted"
        if not stat.S_ISREG(found.st_mode):
            return "is no longer a plain file"
        with open(self.path, "rb") as file:
            if hashlib.sha256(file.read()).hexdigest() != self.sha256:
                return "was edited"
        mode = stat.S_IMODE(found.st_mode)
        # From 2.10, SSSD gives its files an owner, a group and a mode of its own at each start.
        if self.path.startswith("/etc/sssd/") and not mode & 0o027:
            return None
        if mode != self.mode:
            return f"has mode {mode:04o} in place of {self.mode:04o}"
        if found.st_uid != self.owner or self.group not in (None, found.st_gid):
            return "has another owner or group"
        return None


def _record_of(path: str | Path) -> Path:
    return CHECKSUMS / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:32]}.json"


def _outlives_a_boot(path: str | Path) -> bool:
    return not str(path).startswith(("/run/", f"{tempfile.gettempdir()}/"))


def remember(run: Run, checksum: Checksum) -> None:
    """It counts as no change, so that a host that only lacks its checksums has nothing restarted or remounted."""
    record = _record_of(checksum.path)
    if not run.check_mode and _outlives_a_boot(checksum.path) and Checksum.load(record) != checksum:
        CHECKSUMS.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace(record, json.dumps({"version": _CHECKSUM_VERSION, "file": asdict(checksum)}) + "\n", 0o600)


def forget(run: Run, path: str | Path) -> None:
    if not run.check_mode and _outlives_a_boot(path):
        _record_of(path).unlink(missing_ok=True)


def has_drifted(path: Path) -> bool:
    checksum = Checksum.load(_record_of(path)) if _outlives_a_boot(path) else None
    return bool(checksum and checksum.difference())


@dataclass
class OwnedFiles:
    run: Run
    role: str

    @property
    def header(self) -> str:
        return f"{MARKER}{self.role}). Edit the inventory; the next run undoes edits here.\n"

    def owns(self, path: Path) -> bool:
        return not path.is_symlink() and read(path).startswith(self.header.partition(". ")[0])

    def within(self, folder: Path, pattern: str) -> list[Path]:
        return [path for path in sorted(folder.glob(pattern)) if self.owns(path)]

    def is_current(self, path: Path, text: str) -> bool:
        return read(path) == self.header + text and not has_drifted(path)

    def require_free(self, path: Path) -> None:
        if os.path.lexists(path) and not self.owns(path):
            raise Fault(f"{path} was not written by Mountwright, so it is not replaced. Move it away first.")

    def write(self, path: Path, text: str, mode: int = 0o644) -> bool:
        self.require_free(path)
        whole = self.header + text
        wanted = Checksum.of(path, whole.encode(errors="surrogateescape"), mode, os.geteuid())
        # First, so that a run that ends here leaves a difference, which the next one mends.
        remember(self.run, wanted)
        if not wanted.difference():
            return False
        self.run.do(f"write {path}", lambda: replace(path, whole, mode), _diff(path, whole))
        return True

    def remove(self, path: Path) -> bool:
        if not os.path.lexists(path) or self.owns(path):
            forget(self.run, path)
        if not self.owns(path):
            return False
        self.run.do(f"remove {path}", path.unlink, _diff(path, ""))
        return True


@dataclass(frozen=True)
class Opaque:
    """A file that gets no marker line and no diff, being a secret or a program. Its path must be ours alone."""

    content: bytes
    mode: int = 0o600
    group: int = 0

    def checksum(self, path: Path) -> Checksum:
        return Checksum.of(path, self.content, self.mode, 0, self.group)

    def is_at(self, path: Path) -> bool:
        return not self.checksum(path).difference()


def keep_opaque(run: Run, path: Path, wanted: Opaque | None) -> None:
    if wanted:
        remember(run, wanted.checksum(path))
        if not wanted.is_at(path):
            run.do(f"write {path}", lambda: replace(path, wanted.content, wanted.mode, (0, wanted.group)))
    else:
        forget(run, path)
        if path.exists():
            run.do(f"remove {path}", path.unlink)


def zipped(texts: dict[str, str]) -> bytes:
    """The same bytes for the same texts, so that a second run changes nothing."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(texts):
            archive.writestr(zipfile.ZipInfo(path), texts[path])
    return packed.getvalue()


def keep_files(run: Run, role: str, files: dict[str, str]) -> None:
    owned = OwnedFiles(run, role)
    for path, text in files.items():
        if text:
            owned.write(Path(path), text)
        else:
            owned.remove(Path(path))


def _diff(path: Path, after: str) -> dict[str, str]:
    return {"before_header": str(path), "after_header": str(path), "before": read(path), "after": after}
