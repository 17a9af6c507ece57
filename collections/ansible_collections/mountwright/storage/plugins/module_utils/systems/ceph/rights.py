"""Each host's key to CephFS: what it may reach, its issue, and its end. All of this runs on a monitor's host."""

from __future__ import annotations

import errno
import json
import re
from functools import cached_property, partial
from typing import TypedDict

from ...core.faults import Fault, TimedOut
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import admin, keys, rbd_keys, sessions, subvolumes
from .admin import Admin
from .key_types import KeyType
from .keys import Caps
from .places import FILE_SYSTEM, SUBVOLUME_GROUP
from .sessions import HOST_KEY, ROOT_KEY, Session

Rights = dict[str, str]
"""`r` or `rw`, by share."""
_NOTHING: Caps = {"mon": f"allow r fsname={FILE_SYSTEM}"}
# Only this key can set quotas and layouts (p) or make snapshots (s).
_EVERYTHING: Caps = {
    **_NOTHING,
    "mds": f"allow rwps fsname={FILE_SYSTEM}",
    "osd": f"allow rw tag cephfs data={FILE_SYSTEM}",
}


class Request(TypedDict):
    key_type: KeyType
    has_key: bool
    """Without one it gets a new key, so that the key on a wiped or lost disk stops working."""


class Grant(TypedDict):
    key: str
    fsid: str
    paths: dict[str, str]
    """In CephFS, by share."""


class _Subvolume(TypedDict):
    path: str
    pool_namespace: str


def serve(run: Run, cluster: CephCluster, requests: dict[str, Request], revoked: list[str]) -> None:
    """The `survey` has a JSON text for each request: a `Grant`, or a `problem`."""
    answers: dict[str, str] = {}
    run.result["survey"] = answers
    with admin.connect() as ceph:
        keyring = Keyring(run, ceph, cluster)
        for host in revoked:
            keyring.revoke(HOST_KEY + host)
        sessions.admit_lab(run, ceph, cluster)
        if revoked:
            rbd_keys.revoke_retired(run, ceph, cluster)
        for host, request in requests.items():
            try:
                answers[host] = json.dumps(keyring.grant(host, request))
            except TimedOut:
                raise
            except Fault as fault:
                answers[host] = json.dumps({"problem": str(fault)})


class Keyring:
    def __init__(self, run: Run, ceph: Admin, cluster: CephCluster) -> None:
        self.run, self.ceph, self.cluster = run, ceph, cluster
        self.entities = keys.listed(ceph, HOST_KEY, ROOT_KEY)
        self._subvolumes: dict[str, _Subvolume | None] = {}

    @cached_property
    def _sessions(self) -> list[Session]:
        return sessions.listed(self.ceph)

    @cached_property
    def _fsid(self) -> str:
        fsid: str = self.ceph.ask("fsid")["fsid"]
        return fsid

    def grant(self, host: str, request: Request) -> Grant | None:
        """The host has seen to it that no job needs a right which it loses."""
        if not (rights := self._planned(host)):
            self.revoke(HOST_KEY + host)
            return None
        if absent := [share for share in rights if not self._subvolume(share)]:
            raise Fault(f"CephFS has no share {', '.join(absent)} yet. Run site.yml on Ceph's servers first.")
        paths = {share: found["path"] for share in rights if (found := self._subvolume(share))}
        return {"key": self._issue(HOST_KEY + host, self._caps(rights), request), "fsid": self._fsid, "paths": paths}

    def grant_root(self, host: str, request: Request) -> Grant:
        return {"key": self._issue(ROOT_KEY + host, _EVERYTHING, request), "fsid": self._fsid, "paths": {}}

    def follow_plan(self) -> None:
        """For all keys that exist, so also for desktops that are off. A host gets its key in a run that reaches it."""
        sessions.admit_lab(self.run, self.ceph, self.cluster)
        for entity in list(self.entities):
            is_root = entity.startswith(ROOT_KEY)
            host = entity.removeprefix(ROOT_KEY if is_root else HOST_KEY)
            if host in self.cluster["retired"]:
                self.revoke(entity)
            elif not is_root:
                self._follow(entity, host)
            elif host not in self.cluster["monitors"] and not self._in_use(entity, host):
                self.revoke(entity)

    def revoke(self, entity: str) -> None:
        def end() -> None:
            # The key goes last, so that a run that ends half way leaves what the next one finds.
            keys.set_caps(self.ceph, entity, _NOTHING)
            sessions.block(self.ceph, self.cluster, self._addresses_of(entity))
            sessions.evict(self.ceph, entity)
            self.ceph.tell("auth", "rm", entity)

        if self.entities.pop(entity, None):
            self.run.do(f"revoke the key {entity}, and evict its sessions", end)

    def _addresses_of(self, entity: str) -> list[str]:
        """A retired desktop that is suspended has no session."""
        in_session = [each.address for each in self._sessions if each.entity == entity and each.address]
        return in_session + self.cluster["retired"].get(entity.removeprefix(HOST_KEY), [])

    def _follow(self, entity: str, host: str) -> None:
        planned, granted = self._planned(host), _rights_in(self.entities[entity]["caps"])
        lost = {share for share, right in granted.items() if right not in planned.get(share, "")}
        kept = sorted(lost & self._in_use(entity, host)) if lost else []
        if kept:
            self.run.warn(
                f"{host} keeps its former rights to {', '.join(kept)} while it has that mounted, so that no job fails. "
                "They end with a run that reaches it. To end them at once, retire it."
            )
        if rights := {**planned, **{share: granted[share] for share in kept}}:
            self._keep_caps(entity, self._caps(rights))
        else:
            self.revoke(entity)

    def _in_use(self, entity: str, host: str) -> set[str]:
        """Shares that it has mounted from within the lab. A host that was renamed is known by its address."""
        is_known, addresses = host in self.cluster["clients"], self.cluster["lab_addresses"]
        own = [each for each in self._sessions if each.entity == entity]
        return {each.share or "/" for each in own if is_known or each.address in addresses}

    def _issue(self, entity: str, caps: Caps, request: Request) -> str:
        if request["has_key"] and entity in self.entities:
            self._keep_caps(entity, caps)
            return self.entities[entity]["key"]
        self.revoke(entity)
        made: list[str] = []
        create = partial(keys.create, self.ceph, entity, caps, request["key_type"])
        self.run.do(f"make the key {entity}", lambda: made.append(create()))
        return "".join(made)

    def _keep_caps(self, entity: str, caps: Caps) -> None:
        if self.entities[entity]["caps"] != caps:
            said = ", ".join(f"{share} ({right})" for share, right in _rights_in(caps).items()) or "its plan"
            self.run.do(f"limit the key {entity} to {said}", partial(keys.set_caps, self.ceph, entity, caps))

    def _planned(self, host: str) -> Rights:
        folders = self.cluster["folders"]
        return {each["share"]: "rw" if host in each["writers"] else "r" for each in folders if host in each["clients"]}

    def _subvolume(self, share: str) -> _Subvolume | None:
        if share not in self._subvolumes:
            words = ("fs", "subvolume", "info", FILE_SYSTEM, share, f"--group_name={SUBVOLUME_GROUP}")
            found = self.ceph.execute("ceph", *words, check=False)
            if found.code not in (0, errno.ENOENT):
                raise Fault(f"Ceph says nothing of share {share}: {found.complaint}")
            self._subvolumes[share] = None if found.code else json.loads(found.text)
        return self._subvolumes[share]

    def _caps(self, rights: Rights) -> Caps:
        """A path limits only names. The namespace keeps the key from the objects of other shares.

        There is no root_squash: it loses writes with some kernels, and stops no read. See docs/ceph-shares.md.
        """
        names, objects = [], []
        for share, right in sorted(rights.items()):
            if found := self._subvolume(share):
                namespace = f"namespace={found['pool_namespace']} " if found["pool_namespace"] else ""
                names.append(f"allow {right} fsname={FILE_SYSTEM} path={found['path']}")
                objects.append(f"allow {right} {namespace}tag cephfs data={FILE_SYSTEM}")
        return {**_NOTHING, "mds": ", ".join(names), "osd": ", ".join(objects)} if names else _NOTHING


def _rights_in(caps: Caps) -> Rights:
    found = re.findall(r"allow (rw|r) fsname=\S+ path=([^\s,]+)", caps.get("mds", ""))
    return {share: right for right, path in found if (share := subvolumes.share_in(path))}
