"""A new metadata service makes 65,000 folders before it registers. With `sync`, each would wait for the disks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ...core.commands import execute, wait_until
from ...core.plan.beegfs import BeegfsCluster, BeegfsNode
from ...core.run import Run
from ...host import systemd
from ...host.mount_table import mounted_at
from . import tool

_FLUSH_SECONDS = 400


@contextmanager
def without_sync(run: Run, cluster: BeegfsCluster, node: BeegfsNode, seconds: int) -> Iterator[None]:
    """Around the service's start. The start and the registration may each take `seconds`."""
    mount = mounted_at(_path(node))
    has_sync = mount is not None and "sync" in mount.options

    def suspend() -> None:
        if has_sync:
            # Should the run die, the host turns `sync` on again by itself.
            timer = (f"--unit={_safety_net(node)}", f"--on-active={2 * seconds}", "--collect")
            execute("systemd-run", *timer, *_remount(node, "sync"))
            execute(*_remount(node, "async"))

    # "Any", since check mode cannot see how a volume is mounted that is yet to be made.
    run.do(f"suspend any `sync` on {_path(node)} until its target has registered", suspend)
    if run.check_mode or not has_sync:
        yield
        return
    try:
        yield
        # If it does not register, a later task says why.
        wait_until(lambda: ("meta", node["id"]) in tool.targets_if_known(cluster), seconds, pause=5)
    finally:
        _resume(node)


def mend_after_a_kill(run: Run, nodes: Sequence[BeegfsNode]) -> None:
    for node in nodes:
        if node["role"] == "meta" and systemd.active([f"{_safety_net(node)}.timer"]):
            run.do(f"turn `sync` on again for {_path(node)}", partial(_resume, node))


def _resume(node: BeegfsNode) -> None:
    execute(*_remount(node, "sync"))
    execute("sync", "--file-system", _path(node), seconds=_FLUSH_SECONDS)
    execute("systemctl", "stop", f"{_safety_net(node)}.timer", check=False)


def _remount(node: BeegfsNode, option: str) -> tuple[str, ...]:
    return "mount", "-o", f"remount,{option}", _path(node)


def _path(node: BeegfsNode) -> str:
    return node["targets"][0]["path"]


def _safety_net(node: BeegfsNode) -> str:
    return f"mountwright-sync-meta-{node['id']}"
