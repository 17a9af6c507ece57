"""A client's shares. It asks a monitor's host for a grant only when its key or its units no longer do."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...core.faults import Fault, raise_all
from ...core.files import keep_opaque
from ...core.plan.absent import Absent
from ...core.plan.ceph import CephCluster
from ...core.plan.shares import CephMount
from ...core.run import Run
from ...host import automounts, packages
from ...host.mount_table import why_not_free
from . import key_types, mounts, rbd_client, subvolumes
from .mounts import HOST_KEY_FILE, KernelMount
from .places import ROOT
from .rights import Grant, Request
from .sessions import HOST_KEY


def converge(
    run: Run,
    cluster: CephCluster | Absent,
    host: str,
    shares: list[CephMount],
    names: list[str],
    staged: bool,
    grant: str = "",
    problem: str = "",
) -> None:
    """First without a `grant`. If that returns a `Request` as its `survey`, once more with the answer to it."""
    rbd_client.forget_others(run, cluster, host)
    if not cluster or not shares:
        _leave(run, staged, tells_monitors=bool(cluster))
    elif grant or problem:
        _take(run, cluster, host, shares, _granted(grant, problem))
    else:
        packages.converge(run, names, start_services=False)
        # An image must hold no key, so a staged host gets its mounts with its first real run.
        if not staged and not _is_kept(run, cluster, host, shares):
            _ask(run, host, shares)


def present() -> list[KernelMount]:
    return [each for each in mounts.configured() if each.path != ROOT]


def as_configured(cluster: CephCluster, host: str, shares: Sequence[CephMount]) -> list[KernelMount] | None:
    """None unless the units show that the key was granted for just these rights."""
    own = _own(host)
    if {(subvolumes.share_in(each.source), each.options[0]) for each in own} != set(map(_right, shares)):
        return None
    sources = {subvolumes.share_in(each.source): each.source for each in own}
    return [mount_of(cluster, share, sources[share["share"]]) for share in shares]


def mount_of(cluster: CephCluster, share: CephMount, source: str) -> KernelMount:
    options = [*share["options"], *mounts.options_of(cluster, HOST_KEY_FILE)]
    return KernelMount(f"Share {share['share']}", share["path"], source, options)


def _own(host: str) -> list[KernelMount]:
    """Without those from before the host was renamed."""
    return [each for each in present() if f"client.{each.source}".startswith(f"{HOST_KEY}{host}@")]


def _right(share: CephMount) -> tuple[str, str]:
    return share["share"], share["options"][0]


def _is_kept(run: Run, cluster: CephCluster, host: str, shares: list[CephMount]) -> bool:
    key, wanted = mounts.usable_key(HOST_KEY_FILE), as_configured(cluster, host, shares)
    if not key or wanted is None:
        return False
    _require_way(shares, wanted)
    _withdraw_others(run, wanted)
    if run.check_mode:
        earlier = len(run.changes)
        mounts.keep(run, wanted, HOST_KEY_FILE, key)
        if len(run.changes) > earlier:
            return True  # what is yet to change cannot be read back
    try:
        mounts.keep(run, wanted, HOST_KEY_FILE, key)
        mounts.read_back(wanted)
    except Fault:
        return False  # its key may have been revoked; any other cause shows again with the grant
    return True


def _require_way(shares: list[CephMount], staying: Sequence[KernelMount], has_key: bool = True) -> None:
    """Before a monitor takes any right away, and before anything is unmounted."""
    kept = {(each.path, each.source, each.options[0]) for each in staying} if has_key else set()
    going = [each for each in present() if (each.path, each.source, each.options[0]) not in kept]
    mounts.require_idle(going, "for its new settings" if has_key else "for a new key")
    ours = mounts.units_of(Run()).paths()
    raise_all(filter(None, (why_not_free(share["path"]) for share in shares if share["path"] not in ours)))


def _ask(run: Run, host: str, shares: list[CephMount]) -> None:
    has_key, planned = bool(mounts.usable_key(HOST_KEY_FILE)), {(each["path"], *_right(each)) for each in shares}
    staying = [each for each in _own(host) if (each.path, subvolumes.share_in(each.source), each.options[0]) in planned]
    _require_way(shares, staying, has_key)
    if not has_key:
        automounts.unmount(run, [each.path for each in present()], "for a new key")
    run.result["survey"] = Request(key_type=key_types.best_here(), has_key=has_key)
    if run.check_mode:
        # The units' texts need the grant, which check mode cannot have.
        paths, kept = [share["path"] for share in shares], [each.path for each in staying if has_key]
        changes = [f"ask for a key of {host} to just its shares" if has_key else f"write {HOST_KEY_FILE}"]
        changes += [f"unmount {each.path}" for each in present() if has_key and each.path not in paths]
        run.report(changes + [f"mount {path} from CephFS" for path in paths if path not in kept])


def _granted(text: str, problem: str) -> Grant:
    answer = json.loads(text or json.dumps({"problem": problem}))
    if "problem" in answer:
        raise Fault(f"This host's CephFS shares are not as planned, and it got no key for them. {answer['problem']}")
    grant: Grant = answer
    return grant


def _take(run: Run, cluster: CephCluster, host: str, shares: list[CephMount], grant: Grant) -> None:
    wanted = [
        mount_of(cluster, share, mounts.source_of(HOST_KEY + host, grant["fsid"], grant["paths"][share["share"]]))
        for share in shares
    ]
    _withdraw_others(run, wanted)
    mounts.keep(run, wanted, HOST_KEY_FILE, grant["key"])
    if not run.check_mode:
        mounts.read_back(wanted)


def _withdraw_others(run: Run, wanted: Sequence[KernelMount], staged: bool = False) -> None:
    units = mounts.units_of(run)
    for path in sorted(set(units.paths()) - {ROOT, *(each.path for each in wanted)}):
        units.withdraw(path, staged)


def _leave(run: Run, staged: bool, tells_monitors: bool) -> None:
    if tells_monitors and not staged:  # `retire` ends its key whatever else has it mounted
        mounts.require_idle(present(), "because it left the inventory")
    _withdraw_others(run, [], staged)
    if tells_monitors and HOST_KEY_FILE.exists():
        run.result["survey"] = Request(key_type="aes", has_key=False)
    keep_opaque(run, HOST_KEY_FILE, None)
