DOCUMENTATION = """
module: batch
short_description: Internal. Do the work of the tasks that have waited, in one module run
description: >-
  While C(mountwright_batch) is true, a task only has its arguments checked, and returns C(waits). This then runs the
  host's tasks in their order, and reports their changes. With no task waiting it contacts no host.
options:
  steps:
    description: Set by its action. Each task's name, module and arguments.
    type: list
    elements: dict
    required: true
"""

from collections.abc import Callable
from functools import partial

from ..module_utils.core.adapter import run_module
from ..module_utils.core.batch import run_steps
from ..module_utils.core.files import keep_files
from ..module_utils.net import links, roce
from ..module_utils.systems.nfs import nfs_mounts
from ..module_utils.systems.nfs.hardening import converge as hardening

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "steps": {"type": "list", "elements": "dict", "required": True},
}

# The modules that can wait: they take no secret, and no task reads their results.
CONVERGERS: dict[str, Callable[..., object]] = {
    "links": links.converge,
    "nfs_hardening": hardening.converge,
    "nfs_mounts": nfs_mounts.converge,
    "owned_files": keep_files,
    "roce": roce.converge,
}

if __name__ == "__main__":
    run_module(partial(run_steps, CONVERGERS), OPTIONS)
