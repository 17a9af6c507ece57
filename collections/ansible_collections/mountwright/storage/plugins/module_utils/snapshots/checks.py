"""What is checked of a server's snapshots."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

from ..core.plan.hosts import HostPlan
from ..core.plan.snapshots import SnapshotShare
from ..core.verdicts import Check, Verdict, worst
from ..disks.filesystem_checks import if_mounted
from ..host import systemd
from .places import SERVICE, TIMER
from .schedule import HOUR, periods
from .store import RESERVE, Settings, Store
from .tree import MAX_DEPTH

_GRACE = 6 * HOUR
"""For the walk of a large share."""
_TOLD_FOR = 24 * HOUR


def of_host(plan: HostPlan) -> Iterator[Check]:
    for share in plan.get("snapshots", []):
        yield "snapshots", share["share"], partial(if_mounted, share["volume"], partial(check, share))


def check(share: SnapshotShare) -> Verdict:
    store = Store.of(share["volume"], share["path"])
    settings = store.settings()
    if not (settings and settings["is_on"] and settings["keep"] == share["keep"] and store.place.is_dir()):
        return "fault", "Snapshots are not set up as planned. Run site.yml."
    if settings["obstacle"]:
        return "warning", f"No snapshots, because {settings['obstacle']}. Set `snapshots: false` to accept that."
    if not (systemd.active([TIMER]) and systemd.is_enabled(TIMER)):
        return "fault", f"{TIMER} is not active and enabled, so no snapshot is taken or expires. Run site.yml."
    return worst(_findings(store, settings, time.time()))


def _findings(store: Store, settings: Settings, now: float) -> Iterator[Verdict]:
    events, snapshots = store.events(), store.snapshots()
    early = events.get("removed_early")
    if early and now - early["time"] < _TOLD_FOR:
        yield "warning", f"Space was short, so the oldest were removed early, up to {early['detail']}."
    if lacks_room := store.volume.is_short() or "no_room" in events:
        fix = "Remove files or add capacity."
        yield "warning", f"No snapshot is taken while under {RESERVE:.0%} of the space or inodes would be free. {fix}"
    if failure := events.get("failure"):
        yield "fault", f"The last attempt failed: {failure['detail'].rstrip('.')}. See `journalctl -u {SERVICE}`."
    if too_deep := events.get("too_deep"):
        yield "warning", f"What lies over {MAX_DEPTH} folders deep is left out, in {too_deep['detail']}."
    _, seconds, _ = periods(settings["keep"])[0]
    past = [each.time for each in snapshots if each.time <= now]
    waited = now - max(settings["since"], early["time"] if early else 0, *past)
    if waited > seconds + _GRACE and not lacks_room:
        yield "fault", f"No snapshot has been taken for {waited / HOUR:.0f} hours. See `journalctl -u {SERVICE}`."
    if snapshots:
        yield "ok", f"{len(snapshots)} kept, from {snapshots[0].name} to {snapshots[-1].name}"
    else:
        yield "unchecked", "The first snapshot is not finished yet."
