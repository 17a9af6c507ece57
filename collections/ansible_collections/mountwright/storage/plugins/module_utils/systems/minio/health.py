"""The cluster's health as one server sees it: for the wait after a start, for `verify` and for `status`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from ...core.commands import wait_until
from ...core.faults import Fault
from ...core.files import read
from ...core.plan.minio import MinioCluster
from ...core.run import Run
from ...core.verdicts import Check, Status, Verdict
from ...disks import capacity
from ...host import clock, machine, systemd, tls
from ...s3.certificates import how_to_renew, judge_days
from . import api, drives, installation
from .api import Info, Node, Reply
from .installation import AUTHORITY, PENDING, PLACES, SERVICE

_NOTICED_SKEW_SECONDS = 5
_FULL = 0.98


class Health:
    """Each server is asked once, however many checks use its answer."""

    def __init__(self, cluster: MinioCluster, host: str) -> None:
        self.cluster, self.host, self.node = cluster, host, Node.of(cluster, host)
        self.drive_count = sum(len(server["drives"]) for server in cluster["servers"].values())

    @cached_property
    def answers(self) -> dict[str, Reply | str]:
        names = list(self.cluster["servers"])
        return dict(zip(names, api.ask_all(Node.of(self.cluster, name) for name in names)))

    @cached_property
    def _info(self) -> Info | str:
        try:
            info: Info = self.node.admin("info")
        except Fault as fault:
            return str(fault)
        return info if info.get("backend") and info["backend"].get("totalSets") else "it has not formed a cluster"

    @property
    def info(self) -> Info:
        if isinstance(self._info, str):
            raise Fault(f"MinIO on this host does not report its state: {self._info}.")
        return self._info

    def checks(self) -> Iterator[Check]:
        yield "minio", "service", self.service
        yield "minio", "servers", self.servers
        yield "minio", "drives", self.drives
        yield "minio", "space", self.space
        yield "minio", "layout", self.layout
        yield "minio", "clock", self.clock
        if self.cluster["tls"]:
            yield "minio", "certificate", self.certificate

    def service(self) -> Verdict:
        silo = installation.silo_unit()
        if silo and systemd.active([silo.name]):
            return "fault", f"{silo.name} runs, and keeps MinIO stopped. Remove its package, and run site.yml."
        if not systemd.active([SERVICE]):
            return "fault", f"MinIO is not running. See `journalctl -u {SERVICE}`, or run site.yml."
        if not systemd.is_enabled(SERVICE):
            return "fault", "MinIO would not start after a reboot. Run site.yml."
        build = self.cluster["builds"].get(machine.architecture())
        if PENDING.exists() or not build or not installation.is_current(installation.program_for(build)):
            return "fault", "MinIO does not run the planned program and settings yet. Run site.yml on the whole lab."
        if silo:
            return "warning", f"Starting {silo.name} would stop MinIO. Remove its package, or mask it."
        return "ok", self.cluster["servers"][self.host]["url"]

    def servers(self) -> Verdict:
        wrong = [f"{name} {said}" for name, answer in self.answers.items() if (said := api.complaint(answer))]
        if not wrong:
            return "ok", f"all {len(self.answers)} report a healthy cluster"
        goes_on = " Reads and writes go on through the others." if len(wrong) < len(self.answers) else ""
        return "fault", f"{_some(wrong)}.{goes_on}"

    def drives(self) -> Verdict:
        listed = api.drives_in(self.info)
        online = sum(drive["state"] == "ok" for drive in listed)
        count = f"{online} of {self.drive_count} online"
        if online != self.drive_count:
            wrong = sorted(f"{drive['endpoint']} ({drive['state']})" for drive in listed if drive["state"] != "ok")
            return "fault", f"{count}: {_some(wrong) or 'not as in the inventory'}. See docs/minio.md."
        if healing := sorted(drive["endpoint"] for drive in listed if drive.get("healing")):
            return "warning", f"{count}; still healing: {_some(healing)}."
        return "ok", count

    def space(self) -> Verdict:
        """Apart from `drives`, since a full store must not hold up the run that adds a pool to it."""
        listed = api.drives_in(self.info)
        fills = [drive.get("usedspace", 0) / drive["totalspace"] for drive in listed if drive.get("totalspace")]
        if not fills:
            return "unchecked", "No drive reports its size."
        if min(fills) >= _FULL:
            return "fault", "The store is full, since writes stop at 99% of a drive. Remove objects, or add a pool."
        if max(fills) > capacity.NEARLY_FULL:
            return "warning", f"The fullest drive is at {max(fills):.0%}, and writes to it stop at 99%."
        return "ok", f"the fullest drive is at {max(fills):.0%}"

    def layout(self) -> Verdict:
        backend, pools = self.info["backend"], self.cluster["pools"]
        live = _layout(list(zip(backend["totalSets"], backend["totalDrivesPerSet"])), backend["standardSCParity"])
        planned = _layout([(pool["set_count"], pool["set_size"]) for pool in pools], pools[0]["parity"])
        return ("ok", live) if live == planned else ("fault", f"It runs with {live}, and the plan has {planned}.")

    def clock(self) -> Verdict:
        skews = {name: abs(answer.clock_lead) for name, answer in self.answers.items() if isinstance(answer, Reply)}
        other = max(skews, key=skews.__getitem__, default=None)
        if other and skews[other] > _NOTICED_SKEW_SECONDS:
            status: Status = "fault" if skews[other] > clock.MOST_SKEW_SECONDS else "warning"
            return status, f"This clock and that of {other} are {skews[other]:.0f} s apart. See `timedatectl` on both."
        if not clock.is_synchronised():
            return "warning", "No time server has set this clock, so it will drift from the others. See `timedatectl`."
        return "ok", "synchronised"

    def certificate(self) -> Verdict:
        names = installation.certified_names(self.cluster, self.host)
        is_given = bool(self.cluster["certificates"])
        try:
            days = tls.days_left(read(PLACES["certificate"]), read(PLACES["key"]), read(AUTHORITY), names)
        except Fault as fault:
            return "fault", f"Clients refuse it: {fault}. {how_to_renew(is_given)}"
        return judge_days(days, is_given)


def _some(items: list[str]) -> str:
    return "; ".join(items[:4]) + (f"; and {len(items) - 4} more" if len(items) > 4 else "")


def _layout(pools: list[tuple[int, int]], parity: int) -> str:
    return f"{' + '.join(f'{count} x {size}' for count, size in pools)} drives, parity {parity}"


def _first_fault(cluster: MinioCluster, host: str) -> str | None:
    health = Health(cluster, host)
    try:
        verdicts = (check() for check in (health.service, health.servers, health.drives, health.layout))
        return next((detail for status, detail in verdicts if status == "fault"), None)
    except Fault as fault:
        return str(fault)


def _no_quorum(cluster: MinioCluster, host: str) -> str | None:
    said = api.complaint(Node.of(cluster, host).health())
    return said and f"{host} {said}."


def await_health(run: Run, cluster: MinioCluster, host: str, seconds: int, quorum_only: bool) -> None:
    faults: list[str | None] = []

    def is_healthy() -> bool:
        faults.append((_no_quorum if quorum_only else _first_fault)(cluster, host))
        return faults[-1] is None

    wait_until(is_healthy, seconds, pause=2)
    # Also after a fault: a pool that is short of a drive takes objects all the same.
    drives.take_note(run, cluster["servers"][host]["drives"], drives.live_pools(Node.of(cluster, host)))
    if faults[-1]:
        log = systemd.last_words(SERVICE, 40, secrets=[read(PLACES["root-password"])])
        raise Fault(f"MinIO was not healthy within {seconds} s: {faults[-1]}\nIts log ends:\n{log}")
