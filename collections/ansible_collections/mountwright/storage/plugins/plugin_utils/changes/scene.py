"""The plan beside what the hosts of a run have told us. Asking for more notes a question for the next round."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...module_utils.core.faults import Fault
from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.plan.snapshots import is_place
from ...module_utils.shares.findings import Answers, Mounted, Questions, Survey
from ...module_utils.systems.ceph import subvolumes
from ...module_utils.systems.lustre.places import ROOT as LUSTRE_ROOT

CLUSTERS = {"beegfs": "BeeGFS", "cephfs": "CephFS", "lustre": "Lustre"}
"""By the type of a share that lies on no one host, what stands for its server."""


def bare(address: str) -> str:
    return address.partition("/")[0]


def folder_in(source: str) -> str:
    """Of `address:/path`, of Lustre's `NIDs:/path`, or of a plain path."""
    return source if source.startswith("/") else "/" + source.partition(":/")[2]


def folder_of(mount: Mounted) -> str:
    """As the host that keeps it sees it."""
    if mount["type"] == "cephfs":
        return subvolumes.planned_path(mount["share"])
    if mount["type"] == "lustre" and not mount.get("is_foreign"):
        return f"{LUSTRE_ROOT}/{mount['share']}"
    return folder_in(mount["source"])


def mounts_of_shares(survey: Survey) -> list[Mounted]:
    """Without those of snapshots, which follow their share and strand nothing."""
    return [mount for mount in survey["mounts"] if not is_place(mount["source"])]


@dataclass
class Scene:
    plan: Plan
    surveys: Mapping[str, Survey]
    """Hosts that are off, failed or outside --limit have none."""
    steps: Collection[str] = ("switches", "links", "shares", "mounts", "beegfs", "subvolumes", "cephfs", "lustre")
    """The parts of site.yml that this run's tags leave in."""
    leave_behind: Collection[str] = ()
    is_retiring: bool = False
    answers: Mapping[str, Answers] = field(default_factory=dict)
    questions: dict[str, Questions] = field(default_factory=dict)

    @cached_property
    def host_at(self) -> dict[str, str]:
        """By storage address. Where an address changes hands, its present holder."""
        planned = {bare(link["address"]): name for name, host in self.plan["hosts"].items() for link in host["links"]}
        present = {bare(each): name for name, survey in self.surveys.items() for each in survey["addresses"]}
        return planned | self.further_links | present

    @cached_property
    def further_links(self) -> dict[str, str]:
        """Clients by the addresses that their trunks use beside the first, managed by us or not."""
        return {
            link["client"]: name
            for name, survey in self.surveys.items()
            for trunk in survey["trunks"]
            for link in trunk["links"][1:]
        }

    def server_of(self, mount: Mounted) -> str | None:
        """None for a server that others run, or one that has left its address or the inventory."""
        if mount.get("is_foreign"):
            return None
        return CLUSTERS.get(mount["type"]) or self.host_at.get(mount["peer"])

    def has_in_run(self, server: str) -> bool:
        system = self.plan["lustre"]["file_system"] if server == "Lustre" and self.plan["lustre"] else None
        return (system["mgs"] if system else server) in self.surveys

    def _ask(self, host: str) -> tuple[Questions, Answers]:
        questions = self.questions.setdefault(host, {"holders": {}, "answering": {}, "listings": []})
        return questions, self.answers.get(host) or {"holders": {}, "answering": {}, "listings": {}, "unlisted": {}}

    def require_answer(self, host: str) -> None:
        self._ask(host)

    def holders(self, host: str, mount: Mounted) -> list[str]:
        questions, answers = self._ask(host)
        questions["holders"][mount["path"]] = mount["source"]
        return answers["holders"].get(mount["path"], [])

    def finds_files(self, host: str, mount: Mounted) -> bool | None:
        """None if the mount no longer works."""
        questions, answers = self._ask(host)
        questions["answering"][mount["path"]] = mount["peer"]
        return answers["answering"].get(mount["path"])

    def listings(self, *folders: tuple[str, str]) -> list[str]:
        """For each pair of host and path."""
        for host, path in folders:
            if path not in (asked := self._ask(host)[0]["listings"]):
                asked.append(path)
        for host, path in folders:
            if path not in (answers := self._ask(host)[1])["listings"]:
                raise Fault(answers["unlisted"].get(path, f"{host} did not list {path}").rstrip("."))
        return [self.answers[host]["listings"][path] for host, path in folders]
