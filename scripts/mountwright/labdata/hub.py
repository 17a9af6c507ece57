"""Download a model with Hugging Face's own command, which keeps the token in the user's home."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import files, progress
from .failures import Failure, WrongInput


def folder_name(model: str) -> str:
    return f"models--{model.replace('/', '--')}"


def download(model: str, revision: str, include: Sequence[str], exclude: Sequence[str], cache: Path) -> Path:
    """Returns the snapshot's folder, which is named by its commit."""
    program = shutil.which("hf") or shutil.which("hf", path=os.path.dirname(sys.executable))
    if not program:
        raise WrongInput(f"{model} is no folder, and the hub needs the command `hf`. Run: pip install huggingface_hub")
    words = [program, "download", model, f"--revision={revision}", f"--cache-dir={cache}"]
    words += [*(f"--include={each}" for each in include), *(f"--exclude={each}" for each in exclude)]
    # Offline, it would succeed with whatever an interrupted run had left.
    environment = {**os.environ, "HF_HUB_OFFLINE": "0"}
    leash = ["setpriv", "--pdeathsig=KILL"] if shutil.which("setpriv") else []
    for stale in (cache / folder_name(model) / part for part in ("refs", "snapshots")):
        files.remove_tree(stale)
    with subprocess.Popen([*leash, *words], stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment) as child:
        try:
            _await(child, cache)
        except BaseException:
            child.kill()
            raise
    snapshots = list((cache / folder_name(model)).glob("snapshots/*"))
    if child.returncode or len(snapshots) != 1:
        raise Failure(f"{model} was not downloaded. Check the name and --include; a gated model needs `hf auth login`.")
    return snapshots[0]


def _await(child: "subprocess.Popen[bytes]", cache: Path) -> None:
    seen = None
    while child.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(2)
        with suppress(FileNotFoundError):
            if seen != (seen := sum(path.lstat().st_blocks for path in cache.rglob("*"))):
                progress.alive()


def require_as_published(path: Path, digest: str) -> None:
    """The hub names a large file's blob by its SHA-256, and a small one's by git's hash."""
    promised = os.path.basename(os.readlink(path)) if path.is_symlink() else ""
    if re.fullmatch("[0-9a-f]{40}", promised):
        digest = hashlib.sha1(b"blob %d\0%b" % (path.stat().st_size, path.read_bytes())).hexdigest()
    if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", promised) and promised != digest:
        path.resolve().unlink()
        raise Failure(f"{path.name} came with other contents than the hub lists. Run again.")
