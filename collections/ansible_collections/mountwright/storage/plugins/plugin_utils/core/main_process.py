"""Readies the main process of ansible-playbook, which forks a worker for each host and task. It only saves time."""

import gc
from contextlib import suppress
from pathlib import Path

from ansible.plugins.loader import action_loader, become_loader, lookup_loader, shell_loader

_OURS = "mountwright.storage"
_SLACK_NANOSECONDS = 4_000_000


def prepare() -> None:
    _load_plugins()
    # A worker's first full collection would visit, and so copy, every page that it shares with this process.
    gc.freeze()
    gc.set_threshold(20_000)  # packing a module makes many objects and little garbage
    # While all forks are busy, Ansible looks for a free one every 0.1 ms, which takes most of a core. Linux may now
    # let it sleep a little longer.
    with suppress(OSError):
        Path("/proc/self/timerslack_ns").write_text(str(_SLACK_NANOSECONDS))


def _load_plugins() -> None:
    """Those that every client's tasks use. Each worker would find them, import them and parse their options anew."""
    for loader, names in (
        (become_loader, [f"{_OURS}.sudo"]),
        (shell_loader, ["sh"]),
        (action_loader, [f"{_OURS}.on_host", "ansible.legacy.normal"]),
        (lookup_loader, [f"{_OURS}.become_method", f"{_OURS}.template", f"{_OURS}.with_files"]),
        (lookup_loader, ["ansible.builtin.file", "ansible.builtin.template"]),
    ):
        for name in names:
            loader.get(name, class_only=True)
