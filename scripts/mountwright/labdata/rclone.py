"""rclone, which does all transfers to and from an object store."""

import json
import os
import shutil
import subprocess
import tempfile
from collections import deque
from contextlib import suppress

from .failures import Failure, WrongInput
from .progress import UNSEEN, Bar, alive
from .settings import setting

_NOT_FOUND = (3, 4)
_OPTIONS = ["--use-json-log", "--stats=1s", "--stats-log-level=NOTICE", "--contimeout=30s", "--timeout=5m"]
_OPTIONS += ["--retries=2", "--low-level-retries=4", "--ask-password=false"]
# Several streams would leave an interrupted download with its full size, and holes in it.
_OPTIONS += ["--multi-thread-streams=0"]


def _environment() -> dict[str, str]:
    """The remote `lake`, also for a job or a service that had no login shell."""
    lake = {"TYPE": "s3", "PROVIDER": "Minio", "ENV_AUTH": "true", "NO_CHECK_BUCKET": "true"}
    lake = lake | {"ENDPOINT": endpoint} if (endpoint := setting("s3_endpoint")) else {}
    return {**{f"RCLONE_CONFIG_LAKE_{key}": value for key, value in lake.items()}, **os.environ}


def run(*words: str, bar: Bar = UNSEEN, given: bytes = b"", may_be_absent: bool = False) -> bytes:
    if not shutil.which("rclone"):
        raise WrongInput("An object store is reached with rclone, which is not installed. Install the package rclone.")
    # It dies with us, so that a run that was killed does not go on writing beside the next.
    leash = ["setpriv", "--pdeathsig=KILL"] if shutil.which("setpriv") else []
    command = [*leash, "rclone", *_OPTIONS, *words]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as source:
        source.write(given)
        source.seek(0)
        with subprocess.Popen(
            command, stdin=source, stdout=output, stderr=subprocess.PIPE, env=_environment()
        ) as child:
            try:
                said = _follow(child, bar, output.fileno())
            except BaseException:
                child.kill()
                raise
        if child.returncode and not (may_be_absent and child.returncode in _NOT_FOUND):
            fix = "Check the name, and AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            raise Failure(f"`rclone {' '.join(words)}` failed: {said.rstrip('.')}. {fix}")
        output.seek(0)
        return b"" if child.returncode else output.read()


def _follow(child: "subprocess.Popen[bytes]", bar: Bar, output: int) -> str:
    complaints: deque[str] = deque(maxlen=1)
    moved, seen = 0, None
    for line in child.stderr or ():
        record = {"msg": line.decode(errors="replace")}
        with suppress(ValueError, TypeError):
            record = dict(json.loads(line))
        if not isinstance(stats := record.get("stats"), dict):
            complaints.append(" ".join(record.get("msg", "").split())[:600])
        elif seen != (seen := (stats["bytes"], stats["checks"], os.fstat(output).st_size)):
            bar.add(max(stats["bytes"] - moved, 0))
            moved = max(moved, stats["bytes"])
    alive()
    return "".join(complaints)
