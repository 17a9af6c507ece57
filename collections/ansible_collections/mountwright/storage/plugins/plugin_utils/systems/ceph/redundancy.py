"""How many copies or chunks are kept, where, and what that survives."""

from collections.abc import Mapping, Sequence

from ....module_utils.core.plan.ceph import FailureDomain, HostLoss, Redundancy, Survival
from ...core.problems import Problems
from .settings import Ceph

CONSENT = "write_without_redundancy"
DiskCounts = Mapping[str, int]
"""Of the hosts that have any."""


def replicated(settings: Ceph) -> Redundancy:
    size = settings.replicas
    min_size = 1 if size <= 2 and settings.write_without_redundancy else max(2, size - size // 2)
    return {"size": size, "min_size": min_size, "erasure": None}


def of_data(settings: Ceph) -> Redundancy:
    if not (profile := settings.profile):
        return replicated(settings)
    spare = 1 if profile["parity"] > 1 else 0
    return {"size": profile["data"] + profile["parity"], "min_size": profile["data"] + spare, "erasure": profile}


def needed_to_read(kept: Redundancy) -> int:
    return kept["erasure"]["data"] if kept["erasure"] else 1


def failure_domain(settings: Ceph, disks: DiskCounts) -> FailureDomain:
    return settings.failure_domain or ("osd" if len(disks) == 1 else "host")


def survival(settings: Ceph, disks: DiskCounts, monitors: Sequence[str]) -> Survival:
    """Of the worst case: the host or disk whose loss hurts most."""
    pools, domain = [replicated(settings), of_data(settings)], failure_domain(settings, disks)
    widest = max(kept["size"] for kept in pools)
    fewest, most, total = min(disks.values(), default=0), max(disks.values(), default=0), sum(disks.values())
    on_one_host = 1 if domain == "host" else most
    may_lose = min(kept["size"] - needed_to_read(kept) for kept in pools)
    may_be_down = min(kept["size"] - kept["min_size"] for kept in pools)
    host_loss: HostLoss = "goes-on"
    if on_one_host > may_lose:
        host_loss = "loses-data"
    elif on_one_host > may_be_down or len(monitors) == 1:
        host_loss = "stops"
    if domain == "host":
        heals_host, heals_disk = len(disks) > widest, len(disks) > widest or fewest > 1
    else:
        heals_host, heals_disk = total - most >= widest, total > widest
    return {
        "may_lose": may_lose,
        "may_be_down": may_be_down,
        "host_loss": host_loss,
        "heals_host": heals_host and host_loss != "loses-data",
        "heals_disk": heals_disk and may_lose > 0,
    }


def check(settings: Ceph, disks: DiskCounts, monitors: Sequence[str], problems: Problems) -> None:
    if any(problems.reported(f"lab_ceph.{key}") for key in ("replicas", "erasure", "failure_domain", CONSENT)):
        return
    errors = len(problems.errors)
    _check_consent(settings, problems)
    _check_room(settings, disks, problems)
    if len(problems.errors) == errors:
        _warn(settings, disks, monitors, problems)


def _check_consent(settings: Ceph, problems: Problems) -> None:
    if settings.write_without_redundancy:
        return
    or_consent = f"or, for data that you can afford to lose, add `{CONSENT}: true`."
    if settings.replicas == 1:
        reason = "one failed disk would lose a part of nearly every file"
        problems.error("lab_ceph.replicas", reason, f"Keep 3, {or_consent}", found=1)
    if (profile := settings.profile) and profile["parity"] == 1:
        reason = "with one parity chunk, Ceph writes with no redundancy whenever a disk or host is down"
        problems.error("lab_ceph.erasure", reason, f"Use 2 or more, {or_consent}", found=f"{profile['data']}+1")


def _check_room(settings: Ceph, disks: DiskCounts, problems: Problems) -> None:
    by_host = failure_domain(settings, disks) == "host"
    room = len(disks) if by_host else sum(disks.values())
    places = "hosts with disks" if by_host else "disks"
    if settings.replicas > room:
        reason = f"{settings.replicas} copies need as many {places}, and Ceph has {room}"
        problems.error("lab_ceph.replicas", reason, _ways_out(by_host, room, sum(disks.values())))
    if (profile := settings.profile) and (chunks := of_data(settings)["size"]) > room:
        reason = f"{chunks} chunks need as many {places}, and Ceph has {room}"
        fix = "Add some, use fewer chunks, or remove it to keep copies."
        problems.error("lab_ceph.erasure", reason, fix, found=f"{profile['data']}+{profile['parity']}")


def _ways_out(by_host: bool, room: int, disks: int) -> str:
    if by_host and room == 1:
        return "Add hosts, or remove `failure_domain`."
    if room == 1:
        return f"Add two disks; or, for a trial, set `replicas: 1` and `{CONSENT}: true`."
    more = "a host" if by_host else "a disk"
    if room > 2:
        return f"Add more, or set `replicas: {room}`."
    fix = f"Add {more}; or set `replicas: 2`, with which Ceph stops while either is down."
    if by_host and disks > 2:
        fix += " `failure_domain: osd` keeps going with a failed disk instead, but a lost host then loses data."
    return fix


def _warn(settings: Ceph, disks: DiskCounts, monitors: Sequence[str], problems: Problems) -> None:
    outlook, pools = survival(settings, disks, monitors), [replicated(settings), of_data(settings)]
    if len(disks) == 1:
        reason = "Ceph has its disks in one host, so it stops with that host, and losing the host loses everything"
        problems.warn("lab_ceph", reason, "Keep a backup, and grow to three hosts.", kind="one-host")
    elif outlook["host_loss"] == "loses-data" and outlook["may_lose"]:
        reason = "all that is kept of a file can lie in one host, so losing any such host loses data"
        problems.warn("lab_ceph.failure_domain", reason, "With three hosts or more, remove it.", found="osd")
    if any(kept["min_size"] == needed_to_read(kept) for kept in pools):
        reason = "Ceph accepts writes that one failed disk would lose"
        problems.warn(f"lab_ceph.{CONSENT}", reason, "Keep only scratch data on it.", found=True)
    elif not outlook["may_be_down"]:
        reason = "reads and writes wait while either copy is down, also for a reboot"
        problems.warn("lab_ceph.replicas", reason, "Keep 3 as soon as there is room.", found=settings.replicas)
    if (profile := settings.profile) and settings.replicas <= profile["parity"]:
        reason = f"the data survives {profile['parity']} failures, and its metadata only {settings.replicas - 1}"
        problems.warn("lab_ceph.replicas", reason, f"Set it to {profile['parity'] + 1}.", kind="below-parity")
    if settings.profile and len(disks) > 1 and outlook["host_loss"] == "goes-on" and not outlook["heals_host"]:
        reason = "after the loss of a host, there is no other to rebuild its chunks on"
        problems.warn("lab_ceph.erasure", reason, "Add a host, or use fewer chunks before any data is stored.")
