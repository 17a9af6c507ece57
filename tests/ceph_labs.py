"""A Ceph cluster's plan, and the steps of its role, taken on the stand-in for cephadm."""

import json
from copy import deepcopy
from functools import partial

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault, raise_all
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    bootstrap,
    orchestration,
    osds,
    pools,
    preparation,
    survey,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.precheck import Judgement
from fake_cephadm import IMAGE, Cephadm

THREE_COPIES = {"size": 3, "min_size": 2, "erasure": None}


def planned(hosts=3, **more):
    names = [f"ceph-{number}" for number in range(1, hosts + 1)]
    monitors = more.get("monitors", names[: 3 if hosts >= 3 else 1])
    servers = {
        name: {
            "address": f"192.0.2.{number}",
            "services": ["mon", "mgr", "mds"] if name in monitors else [],
            "disks": [f"/dev/disk/by-id/{name}"],
        }
        for number, name in enumerate(names, 1)
    }
    return {
        "subnet": "192.0.2.0/24",
        "cluster_subnet": None,
        "image": {"name": IMAGE, "file": None},
        "s3": None,
        "servers": servers,
        "monitors": monitors,
        "has_named_monitors": "monitors" in more,
        "staged": False,
        "failure_domain": "host",
        "replicated": THREE_COPIES,
        "data": THREE_COPIES,
        "config": {},
        "encrypts_disks": False,
        **more,
    }


class Lab(Cephadm):
    def __init__(self, machines, cluster):
        super().__init__(machines)
        self.cluster, self.mounted, self.warnings = cluster, {}, []

    def judge(self, limit=None, erase=()):
        surveys = {}
        for name in limit or self.cluster["servers"]:
            self.on(name)
            survey.survey(run := Run(), self.cluster, name, list(erase), asks=True)
            surveys[name] = json.loads(json.dumps(run.result["survey"]))
        return Judgement(self.cluster, surveys, self.mounted)

    def apply(self, limit=None, erase=(), check_mode=False):
        """Returns the changes."""
        run, cluster = Run(check_mode=check_mode), self.cluster

        def begin():
            judgement = self.judge(limit, erase)
            raise_all(judgement.objections())
            for name in judgement.surveys:
                self.on(name)
                preparation.converge(run, cluster, name, judgement.decision()["overview"], ["podman"], [], None)
            return judgement

        judgement = begin()
        if founder := judgement.decision()["founder"]:
            self.on(founder)
            bootstrap.converge(run, cluster, founder)
            judgement = judgement if check_mode else begin()
        if silence := judgement.silence():
            raise Fault(silence)
        decision, surveys, keys = judgement.decision(), deepcopy(judgement.surveys), Run()
        lead = partial(self._lead, decision["leader"])
        if decision["unfinished"]:
            lead(orchestration.converge, run, cluster, surveys, True)
            lead(osds.hand_out_keys, keys)
        for name in decision["unfinished"]:
            self.on(name)
            osds.converge(run, cluster, name, decision["overview"], erase, json.dumps(keys.result.get("answers", {})))
            surveys[name]["disks"] = run.result["survey"]
        if not (check_mode and decision["unfinished"]):
            lead(orchestration.converge, run, cluster, surveys, False)
        self.warnings = [*judgement.warnings(), *run.warnings]
        return run.changes

    def _lead(self, leader, function, *arguments):
        if leader:
            self.on(leader)
            function(*arguments)

    def state(self):
        hosts = {
            name: (self.on(name).state(), deepcopy(self.on(name).shelf.devices)) for name in self.cluster["servers"]
        }
        return hosts, deepcopy([self.fsid, self.keys, self.config, self.hosts, self.specs, self.osds, self.pools])

    def refusal(self, **arguments):
        """Returns the message, having seen that nothing changed."""
        before = self.state()
        try:
            self.apply(**arguments)
        except Fault as fault:
            assert self.state() == before
            return str(fault)
        raise AssertionError("It was not refused.")


def make_pool(lab, holds="data"):
    lab.on("ceph-1")
    with admin.connect() as ceph:
        pools.keep(run := Run(), ceph, lab.cluster, "files", "cephfs", holds)
    return run.changes
