"""Judge a run from the servers' surveys, before any host changes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from ....module_utils.core.plan.ceph import CephCluster
from ....module_utils.systems.ceph import osds, pools
from ....module_utils.systems.ceph.overview import KnownOsd, Overview, short
from ....module_utils.systems.ceph.survey import Survey
from ...core.problems import some
from .image import release_of

_MANUAL = "See docs/ceph-cluster.md."
_DRAINED_LABEL = "_no_schedule"


class Decision(TypedDict):
    founder: str | None
    """The host that starts a new cluster."""
    leader: str | None
    """The host that speaks for the cluster."""
    overview: Overview | None
    unfinished: list[str]
    """The hosts that lack all daemons, an OSD, or the administrator's key."""


@dataclass(frozen=True)
class Judgement:
    cluster: CephCluster
    surveys: Mapping[str, Survey]
    """Of the servers in this run."""
    clients: Mapping[str, str]
    """The cluster that each host of the run mounts."""

    def decision(self) -> Decision:
        return Decision(
            founder=self._founder,
            leader=self._leader,
            overview=self._overview,
            unfinished=[host for host in self.surveys if (self._overview or self._founder) and self._lacks(host)],
        )

    def objections(self) -> list[str]:
        if first := [*self._two_clusters(), *self._namesakes(), *self._settings_of_others()]:
            return first
        if not (overview := self._overview):
            return list(self._while_silent() if self._traces else self._against_founding())
        if not overview["is_ours"]:
            return [
                f"The Ceph on {self._leader} ({overview['fsid']}) was not built by Mountwright, so it is left alone."
            ]
        return [
            *self._hosts(overview),
            *self._monitors(overview),
            *self._disks(overview["osds"]),
            *self._lost_osds(overview),
            *pools.objections(self.cluster, overview["pools"]),
        ]

    def warnings(self) -> Iterator[str]:
        if not (overview := self._overview):
            return
        image = self.cluster["image"]["name"]
        if (planned := release_of(image)) and planned < release_of(overview["image"])[: len(planned)]:
            yield f"The cluster runs {overview['image']}, which is newer than {image}. Put that in lab_ceph.image."
        elif image != overview["image"]:
            yield (
                f"The cluster runs {overview['image']}, and the inventory says {image}. No run upgrades Ceph. Once "
                f"every server has had this run: `cephadm shell -- ceph orch upgrade start --image {image}`."
            )
        for host, survey in self.surveys.items():
            yield from (f"{host}: {path} {disk['fault']}." for path, disk in survey["disks"].items() if disk["fault"])
        for osd in self._unlisted(overview):
            if not osd["is_up"] and not osd["is_in"]:
                yield f"osd.{osd['number']} has failed. Once Ceph has healed, run `ceph orch osd rm {osd['number']}`."

    def silence(self) -> str | None:
        """Why the role cannot go on. It is no objection, since the run may be about to mend a link."""
        if self._overview or self._founder:
            return None
        troubles = [f"{host}: {each['trouble']}" for host, each in self.surveys.items() if each["trouble"]]
        if troubles:
            return f"Ceph does not answer. {troubles[0]} Most of its monitors must be up, and reach each other."
        if any(map(self._lacks, self.surveys)):
            return "No host of this run has a working monitor of Ceph. Add one to --limit, or bring one up."
        return None

    @cached_property
    def _leader(self) -> str | None:
        answered = [host for host, survey in self.surveys.items() if survey["overview"] and self._is_whole(host)]
        return min(answered, key=lambda host: host not in self.cluster["monitors"], default=None)

    @property
    def _overview(self) -> Overview | None:
        return self.surveys[self._leader]["overview"] if self._leader else None

    def _is_whole(self, host: str) -> bool:
        begun = self.surveys[host]["unfinished_cluster"]
        return not begun or begun in self._traces

    @cached_property
    def _traces(self) -> dict[str, list[str]]:
        """The hosts that tell of each cluster. An unfinished one counts once anything else tells of it."""
        traces: dict[str, list[str]] = {}
        for host, survey in self.surveys.items():
            erased = [disk["osd"] for disk in survey["disks"].values() if disk["may_erase"]]
            listed = [disk["osd"] for disk in survey["disks"].values()]
            on_disks = {osd["cluster"] for osd in (*listed, *survey["every_osd"]) if osd and osd not in erased}
            for fsid in sorted(on_disks | set(survey["clusters"]) - {survey["unfinished_cluster"]}):
                traces.setdefault(fsid, []).append(host)
        return traces

    @property
    def _founder(self) -> str | None:
        if self._traces or self._absent:
            return None
        begun = [host for host, survey in self.surveys.items() if survey["unfinished_cluster"]]
        return [*begun, *self.cluster["monitors"]][0]

    @property
    def _absent(self) -> list[str]:
        return [host for host in self.cluster["servers"] if host not in self.surveys]

    def _lacks(self, host: str) -> bool:
        survey = self.surveys[host]
        if not survey["daemons"] or (host in self.cluster["monitors"] and not survey["can_connect"]):
            return True
        disks = [disk for disk in survey["disks"].values() if not disk["fault"]]
        if self._overview and any(osds.is_new(disk, self._overview["osds"]) for disk in disks):
            return True
        return not all(disk["osd"] and survey["daemons"].get(f"osd.{disk['osd']['number']}") for disk in disks)

    def _two_clusters(self) -> Iterator[str]:
        running: dict[str, list[str]] = {}
        for host, survey in self.surveys.items():
            for fsid in survey["clusters"]:
                running.setdefault(fsid, []).append(host)
        if len(running) > 1:
            both = ", and ".join(f"{fsid} on {some(hosts)}" for fsid, hosts in running.items())
            yield f"The servers belong to several Ceph clusters: {both}. Keep only the hosts of one in ceph_servers."

    def _namesakes(self) -> Iterator[str]:
        first: dict[str, str] = {}
        for host, survey in self.surveys.items():
            if first.setdefault(name := short(survey["hostname"]).lower(), host) != host:
                yield f"{first[name]} and {host} both call themselves {name}. Rename one, with `hostnamectl hostname`."

    def _settings_of_others(self) -> Iterator[str]:
        for host, survey in self.surveys.items():
            is_new = not (survey["clusters"] or survey["unfinished_cluster"])
            if is_new and host in self.cluster["monitors"] and survey["settings"]:
                files = " and ".join(survey["settings"])
                yield f"{host} has {files} of another Ceph, which a monitor would replace. Move that away first."

    def _against_founding(self) -> Iterator[str]:
        if self._absent:
            yield (
                f"No server of this run has a Ceph cluster, and {some(self._absent)} might. A cluster is started only "
                "by a run that reaches every server. Run without --limit when all are up, or add a monitor's host."
            )
        elif self.clients:
            host, fsid = next(iter(self.clients.items()))
            yield (
                f"{host} mounts the Ceph cluster {fsid}, and no server has a trace of it. Keep its hosts in "
                "ceph_servers. To start an empty cluster in its place, run once with --leave-behind ceph."
            )
        yield from self._disks({})

    def _while_silent(self) -> Iterator[str]:
        for host, survey in self.surveys.items():
            address = self.cluster["servers"][host]["address"]
            if survey["monitor_addresses"] and address not in survey["monitor_addresses"]:
                yield _keeps_address(host, " or ".join(survey["monitor_addresses"]), address)
        if not self._absent and not any(
            name.startswith("mon.") for each in self.surveys.values() for name in each["daemons"]
        ):
            fsid, hosts = next(iter(self._traces.items()))
            yield (
                f"{some(hosts)} still have traces of the Ceph cluster {fsid}, and no server has a monitor of "
                "it, so no new cluster is started. Put a monitor's host back in ceph_servers, or rebuild the monitors "
                f"from the OSDs. To destroy that cluster, list each of its disks and name it with --erase. {_MANUAL}"
            )

    def _hosts(self, overview: Overview) -> Iterator[str]:
        by_address = {server["address"]: host for host, server in self.cluster["servers"].items()}
        by_name = {survey["hostname"]: host for host, survey in self.surveys.items()}
        for known in overview["hosts"]:
            name, host = known["hostname"], by_address.get(known["addr"])
            if name in by_name and by_name[name] != host:
                yield _keeps_address(by_name[name], known["addr"], self.cluster["servers"][by_name[name]]["address"])
            elif not host:
                yield (
                    f"Ceph has the host {name} ({known['addr']}), and the inventory does not. Put it back, with that "
                    f"address. To remove it, first run `ceph orch host drain {name} --force`, and when `ceph orch ps "
                    f"{name}` is empty, `ceph orch host rm {name}`. {_MANUAL}"
                )
            elif host in self.surveys and name not in by_name:
                yield (
                    f"Ceph knows {host} as {name}, and it now calls itself {self.surveys[host]['hostname']}. "
                    f"Run `hostnamectl hostname {name}` there."
                )
            elif host in self.surveys and _DRAINED_LABEL in known["labels"]:
                yield (
                    f"{host} is being drained, and this run would give it its daemons back. Leave it out with --limit "
                    f"'!{host}' until you have removed it. To keep it, run `ceph orch host label rm {name} "
                    f"{_DRAINED_LABEL}`. {_MANUAL}"
                )
        has_osds = any(osd["has_started"] for osd in overview["osds"].values())
        if has_osds and overview["cluster_subnet"] != self.cluster["cluster_subnet"]:
            yield (
                f"The OSDs replicate over {overview['cluster_subnet'] or 'the public network'}, and the inventory "
                f"would change that while they run. Put lab_ceph.cluster_network back. {_MANUAL}"
            )

    def _monitors(self, overview: Overview) -> Iterator[str]:
        servers, planned = self.cluster["servers"], self.cluster["monitors"]
        live = [host for host, server in servers.items() if server["address"] in overview["monitors"].values()]
        if not (leaving := [host for host in live if host not in planned]):
            return
        if not self.cluster["has_named_monitors"]:
            yield (
                f"{some(leaving)} would no longer be a monitor, as a side effect. Say which you want in "
                f"lab_ceph.monitors. They are now [{', '.join(live)}]."
            )
        elif self._leader not in planned:
            yield f"Every monitor that answers would be replaced at once. Keep {self._leader} for this run."
        elif absent := [host for host in planned if host not in self.surveys]:
            yield f"{some(leaving)} would no longer be a monitor, and this run lacks {some(absent)}. Run it with all."

    def _disks(self, known: Mapping[str, KnownOsd]) -> Iterator[str]:
        for host, survey in self.surveys.items():
            yield from (f"{host}: {objection}" for objection in osds.objections(survey["disks"], known))
            # A disk that has died keeps no other work from being done.
            faulty = {path: disk["fault"] for path, disk in survey["disks"].items() if disk["fault"]}
            lost = [uuid for uuid, osd in known.items() if osd["host"] == short(survey["hostname"])]
            if len(faulty) > len(set(lost) - self._listed):
                for path, fault in faulty.items():
                    yield f"{host}: {path} {fault}. Check the disk, and its name in `ls -l /dev/disk/by-id`."

    @cached_property
    def _listed(self) -> set[str]:
        """A disk may have moved to another server."""
        return {disk["osd"]["uuid"] for each in self.surveys.values() for disk in each["disks"].values() if disk["osd"]}

    def _unlisted(self, overview: Overview) -> list[KnownOsd]:
        names = {short(survey["hostname"]) for survey in self.surveys.values()}
        return [osd for uuid, osd in overview["osds"].items() if osd["host"] in names and uuid not in self._listed]

    def _lost_osds(self, overview: Overview) -> Iterator[str]:
        """One that is down and out has failed, and Ceph may need its successor to heal."""
        unlisted = self._unlisted(overview)
        for host, survey in self.surveys.items():
            here = [
                osd for osd in unlisted if osd["host"] == short(survey["hostname"]) and (osd["is_up"] or osd["is_in"])
            ]
            if len(here) > sum(bool(disk["fault"]) for disk in survey["disks"].values()):
                names = some(f"osd.{osd['number']}" for osd in here)
                numbers = " ".join(str(osd["number"]) for osd in here)
                yield (
                    f"{host} has {names} on a disk that its lab_drives does not "
                    f"list. Put the disk back. To remove it, first run `ceph orch osd rm {numbers}`, and wait until "
                    f"`ceph orch osd rm status` is empty. If it has failed, run `ceph osd out {numbers}`. {_MANUAL}"
                )


def _keeps_address(host: str, live: str, planned: str) -> str:
    return (
        f"Ceph has {host} at {live}, and the inventory says {planned}. Its daemons cannot follow such a change. Put "
        f"the address back. To change it, remove the host from Ceph and add it again. {_MANUAL}"
    )
