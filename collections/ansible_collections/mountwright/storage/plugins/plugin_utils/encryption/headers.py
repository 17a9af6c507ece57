"""Copies of LUKS headers beside the inventory. An installer that overwrites a header takes the server's copy too."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...module_utils.core.files import replace
from ...module_utils.core.run import Run
from ...module_utils.encryption.headers import Copy
from ..core.lab_folder import ends_with_the_job
from ..secrets.kept_secrets import FOLDER

_IGNORED = "# In git's history a header would still open with a former passphrase. Back them up by other means.\n*\n"


def keep_copies(run: Run, lab_folder: Path, host: str, copies: list[Copy], fetch: Callable[[str], bytes]) -> None:
    folder = lab_folder / FOLDER / "headers"
    if ends_with_the_job(folder):
        run.warn(f"This job cannot keep copies of the LUKS headers of {host}. Run once from a clone to get them.")
        return

    def keep(source: str, path: Path) -> None:
        replace(folder / ".gitignore", _IGNORED, 0o644)
        replace(path, fetch(source), 0o600)

    for copy in copies:
        path = folder / host / Path(copy["path"]).name
        if not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() != copy["sha256"]:
            run.do(
                f"copy the LUKS header of volume {copy['volume']} to {path.parent}", partial(keep, copy["path"], path)
            )
