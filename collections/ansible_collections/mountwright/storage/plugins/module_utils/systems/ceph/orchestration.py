"""Bring the cluster to the plan, from one monitor's host: its options, hosts, services, OSDs and redundancy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from ...core.commands import wait_until
from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import admin, cephadm, options, osds, overview, pools, services
from .admin import Admin
from .overview import KnownHost, short
from .places import FILE_SYSTEM
from .survey import Survey

_ADMIN_LABEL = "_admin"
_LABELS = {"mon", "mgr", "mds", "rgw", _ADMIN_LABEL}
_TRIES = 4


def converge(run: Run, cluster: CephCluster, surveys: dict[str, Survey], disks_follow: bool) -> None:
    """With `disks_follow`, it ends once the monitors are there, whose addresses each new OSD is given.

    Check mode has no second pass, so it goes on as if the new hosts and disks had joined.
    """
    with admin.connect() as ceph:
        overview.require_manager(ceph)
        options.converge(run, ceph, cluster, pools.default_rule(run, ceph, cluster))
        work = _Work(run, ceph, cluster, surveys)
        work.keep_hosts(disks_follow)
        work.place_services()
        if disks_follow:
            work.forget_half_made_osds()
        if not run.check_mode:
            work.await_all(work.lacking_monitors)
        if disks_follow and not run.check_mode:
            return
        started = work.start_osds()
        if not run.check_mode:
            work.await_all(partial(work.lacking_daemons, started))
        hosts = work.hosts_of_working_osds(started)
        pools.raise_redundancy(run, ceph, cluster, len(set(hosts)), len(hosts))


@dataclass
class _Work:
    run: Run
    ceph: Admin
    cluster: CephCluster
    surveys: dict[str, Survey]
    """Of the servers that are still in the run: their daemons as they were before it, and their disks as they are."""
    _added: list[KnownHost] = field(default_factory=list)

    def await_all(self, lacking: Callable[[], list[str]]) -> None:
        services.await_all(self.ceph, [self.cluster["servers"][host]["address"] for host in self.surveys], lacking)

    def keep_hosts(self, is_first_pass: bool) -> None:
        known = {each["addr"]: each for each in overview.hosts(self.ceph)}
        # Without any share, the files that were left behind must still be within reach.
        has_shares = any("mds" in server["services"] for server in self.cluster["servers"].values())
        removable = _LABELS if has_shares else _LABELS - {"mds"}
        for host, survey in self.surveys.items():
            server, name = self.cluster["servers"][host], survey["hostname"]
            labels = {*server["services"], *([_ADMIN_LABEL] if "mon" in server["services"] else [])}
            if not (found := known.get(server["address"])):
                words = ["orch", "host", "add", name, server["address"], *sorted(labels)]
                change = f"add the host {name}" + (f", with the labels {', '.join(sorted(labels))}" if labels else "")
                self.run.do(change, partial(self._reach, host, *words))
                self._added.append(KnownHost(hostname=name, addr=server["address"], labels=sorted(labels), status=""))
                continue
            is_reinstalled = is_first_pass and not survey["daemons"] and self._listed_daemons(name)
            if is_reinstalled:
                self.run.do(f"have cephadm look at {name} again", partial(self._look_again, host))
            elif found["status"] == "offline" and not self.run.check_mode:
                self._look_again(host)  # one slow answer marks it so, and cephadm would soon look by itself
            label = partial(self.ceph.tell, "orch", "host", "label")
            for each in sorted(labels - set(found["labels"])):
                self.run.do(f"give {name} the label {each}", partial(label, "add", name, each))
            for each in sorted(removable.intersection(found["labels"]) - labels):
                self.run.do(f"take the label {each} from {name}", partial(label, "rm", name, each))

    def _reach(self, host: str, *words: str) -> None:
        """The first try can fail on a connection from before a reinstall."""
        complaints = []

        def succeeds() -> bool:
            done = self.ceph.execute("ceph", *words, seconds=services.SECONDS, check=False)
            complaints.append(done.complaint)
            return not done.code

        if not succeeds() and not wait_until(succeeds, 30, 10):
            raise Fault(
                f"cephadm cannot use {host}. It logs in as {cephadm.USER}, at port 22 of "
                f"{self.cluster['servers'][host]['address']}, which sshd must allow. It says: {complaints[-1]}"
            )

    def _look_again(self, host: str) -> None:
        name = self.surveys[host]["hostname"]
        self._reach(host, "cephadm", "check-host", name)
        self.ceph.tell("orch", "ps", name, "--refresh")

    def _listed_daemons(self, hostname: str) -> set[str]:
        return {f"{each['daemon_type']}.{each['daemon_id']}" for each in self.ceph.ask("orch", "ps", hostname)}

    def _hosts(self) -> dict[str, KnownHost]:
        """Those that cephadm has, also outside the run, and those that it would have without check mode."""
        known = {each["addr"]: each for each in (*self._added, *overview.hosts(self.ceph))}
        return {
            host: known[each["address"]] for host, each in self.cluster["servers"].items() if each["address"] in known
        }

    def place_services(self) -> None:
        keep, hosts = partial(services.keep_spec, self.run, self.ceph), self._hosts()
        # With its address, since a host may have several in the subnet.
        monitors = [
            f"{hosts[host]['hostname']}:{hosts[host]['addr']}" for host in self.cluster["monitors"] if host in hosts
        ]
        if len(monitors) == len(self.cluster["monitors"]) or len(monitors) >= len(self.ceph.ask("mon", "dump")["mons"]):
            keep("mon", {"hosts": monitors})
        # cephadm upgrades no cluster that has a single manager.
        keep("mgr", {"label": "mgr", **({"count_per_host": 2} if len(self.cluster["servers"]) == 1 else {})})
        if any("mds" in each["labels"] for each in hosts.values()):
            keep(f"mds.{FILE_SYSTEM}", {"label": "mds"})
        keep("crash", {"host_pattern": "*"})
        if "client.admin" not in [each["entity"] for each in self.ceph.ask("orch", "client-keyring", "ls")]:
            words = ["orch", "client-keyring", "set", "client.admin", f"label:{_ADMIN_LABEL}"]
            self.run.do("give the monitors' hosts the administrator's key", partial(self.ceph.tell, *words))

    def forget_half_made_osds(self) -> None:
        """Ceph refuses this command for an OSD that has ever started."""
        known = overview.osds(self.ceph)
        for survey in self.surveys.values():
            for disk in survey["disks"].values():
                uuid = disk["osd"]["uuid"] if disk["osd"] else disk["half_made"]
                if uuid in known and osds.is_new(disk, known):
                    name = f"osd.{known[uuid]['number']}"
                    words = ["osd", "purge-new", name, "--yes-i-really-mean-it"]
                    self.run.do(f"forget {name}, which never started", partial(self.ceph.tell, *words))

    def start_osds(self) -> set[str]:
        """Returns the UUIDs of those to wait for. One that has failed since it was deployed is left to `verify`."""
        known, hosts = overview.osds(self.ceph), self._hosts()
        awaited: set[str] = set()
        lacking: dict[str, set[str]] = {}
        for host, survey in self.surveys.items():
            if host in hosts and hosts[host]["status"] == "maintenance":
                continue
            for disk in survey["disks"].values():
                if not disk["osd"] or not osds.is_kept(disk, known) or known[uuid := disk["osd"]["uuid"]]["is_up"]:
                    continue
                name = f"osd.{disk['osd']['number']}"
                if not survey["daemons"].get(name):
                    lacking.setdefault(host, set()).add(name)
                elif known[uuid]["has_started"]:
                    self.run.warn(f"{name} on {host} is down. See `journalctl -u 'ceph-*@{name}'` there.")
                    continue
                awaited.add(uuid)
        if lacking:
            changes = [f"start {name} on {host}" for host, names in lacking.items() for name in sorted(names)]
            self.run.do_all(changes, partial(self._deploy_osds, lacking))
        return awaited

    def hosts_of_working_osds(self, started: set[str]) -> list[str]:
        """One name for each that can take data, or could without check mode."""
        known = overview.osds(self.ceph)
        hosts = [osd["host"] for osd in known.values() if osd["is_up"] and osd["is_in"]]
        for survey in self.surveys.values() if self.run.check_mode else ():
            for disk in survey["disks"].values():
                if osds.is_new(disk, known) or (disk["osd"] and disk["osd"]["uuid"] in started):
                    hosts.append(short(survey["hostname"]))
        return hosts

    def _deploy_osds(self, lacking: dict[str, set[str]]) -> None:
        """cephadm passes over an OSD for as long as it believes that the host has its daemon."""

        def believed(host: str) -> set[str]:
            return lacking[host] & self._listed_daemons(self.surveys[host]["hostname"])

        def gone() -> list[str]:
            return [
                f"a new look at {host}" for host in lacking if believed(host) - self.surveys[host]["daemons"].keys()
            ]

        for host in filter(believed, lacking):
            self._look_again(host)
        self.await_all(gone)
        for name in sorted(name for host in lacking for name in believed(host)):
            self.ceph.tell("orch", "daemon", "redeploy", name)
        self._activate_osds(list(lacking))

    def _activate_osds(self, hosts: list[str]) -> None:
        """cephadm gives a host up when `sudo true` takes 5 s there, as it can while daemons start."""
        words = ["cephadm", "osd", "activate", *(self.surveys[host]["hostname"] for host in hosts)]
        for _ in range(_TRIES):
            if not (done := self.ceph.execute("ceph", *words, seconds=services.SECONDS, check=False)).code:
                return
            known = self._hosts()
            for host in hosts:
                if known[host]["status"] == "offline":
                    self._look_again(host)
        raise Fault(f"cephadm could not start the OSDs in {_TRIES} tries. It says: {done.complaint}")

    def _new(self, service: str) -> Iterator[tuple[str, str]]:
        """The hosts that had no such daemon when the run began, each with the name that Ceph calls it by."""
        for host, survey in self.surveys.items():
            has_it = any(name.startswith(f"{service}.") and is_whole for name, is_whole in survey["daemons"].items())
            if service in self.cluster["servers"][host]["services"] and not has_it:
                yield host, short(survey["hostname"])

    def lacking_monitors(self) -> list[str]:
        status = self.ceph.ask("quorum_status")
        return [f"a monitor on {host}" for host, name in self._new("mon") if name not in status["quorum_names"]]

    def lacking_daemons(self, awaited_osds: set[str]) -> list[str]:
        managers, file_systems = self.ceph.ask("mgr", "dump"), self.ceph.ask("fs", "dump")
        ranks = [info for each in file_systems["filesystems"] for info in each["mdsmap"]["info"].values()]
        # Their names are HOST.SUFFIX and SERVICE.HOST.SUFFIX.
        running = {
            "mgr": [managers["active_name"], *(each["name"] for each in managers["standbys"])],
            "mds": [each["name"].partition(".")[2] for each in (*file_systems["standbys"], *ranks)],
        }
        lacking = [
            f"the service {service} on {host}"
            for service, names in running.items()
            for host, name in self._new(service)
            if name not in map(short, names)
        ]
        known = overview.osds(self.ceph)
        return lacking + [f"osd.{known[uuid]['number']}" for uuid in sorted(awaited_osds) if not known[uuid]["is_up"]]
