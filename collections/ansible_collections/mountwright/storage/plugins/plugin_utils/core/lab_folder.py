"""The folder that has the lab's own files: its roster, and the secrets that we keep."""

import os
from pathlib import Path

from .spellings import BadValue

_AWX_JOB = Path("/runner")
CI_CHECKOUTS = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")
"""The variables in which GitHub Actions and GitLab name a job's checkout."""


def lab_folder(named: object, inventory_dir: object) -> Path:
    """`named` is `lab_folder`. A relative one starts at the current folder, which in AWX is the project's."""
    if named is None or named == "":
        # For a list of hosts, as in `-i host,`, Ansible gives the text "None".
        return Path() if inventory_dir in (None, "None") else Path(str(inventory_dir))
    if not isinstance(named, str) or not os.path.isdir(folder := os.path.abspath(os.path.expanduser(named.strip()))):
        raise BadValue("there is no such folder", f"Give it in full, or from {Path.cwd()}.")
    return Path(folder)


def is_in_awx_job(folder: Path) -> bool:
    """AWX gives each job a copy of the inventory and of the project, and throws both away."""
    return "AWX_PRIVATE_DATA_DIR" in os.environ and folder.resolve().is_relative_to(_AWX_JOB)


def ends_with_the_job(folder: Path) -> bool:
    """A runner of CI removes its checkout, or cleans it before the next job."""
    checkouts = [Path(os.environ[name]).resolve() for name in CI_CHECKOUTS if os.environ.get(name)]
    return is_in_awx_job(folder) or any(map(folder.resolve().is_relative_to, checkouts))
