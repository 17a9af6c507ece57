"""What `verify` and `status` look at on an archive server."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TypedDict

from ...core.commands import execute
from ...core.faults import Fault
from ...core.plan.archive import ArchiveServer
from ...core.plan.hosts import HostPlan
from ...core.plan.volumes import Drive
from ...core.verdicts import Check, Verdict, verdict_of
from ...core.wording import counted
from ...disks import capacity, filesystem_checks
from ...host import systemd
from .places import SERVER_KEYS, SERVER_PROGRAM, SERVER_SETTINGS, WEB, WRITER
from .settings import live_settings


class _DriveState(TypedDict, total=False):
    """A drive with a `fault` has only that and its place."""

    server: str
    slot: str
    fault: str
    id: str
    writable: bool
    free: int
    size: int


class _CatalogueState(TypedDict):
    drives: list[_DriveState]
    silent: dict[str, str]
    """Why each of these servers does not answer."""
    unread: list[object]
    unreadable: list[str]
    lost: list[_DriveState]


class _State(TypedDict):
    """What `labdata.archive look` prints."""

    links: dict[str, int]
    drives: list[_DriveState]
    catalogue: _CatalogueState | None


def of_host(plan: HostPlan) -> Iterator[Check]:
    if planned := plan.get("archive"):
        server = Server(planned)
        yield "archive", "service", server.service
        for name, drive in plan["drives"].items():
            yield "drive", str(drive["slot"]), partial(server.drive, name, drive)
        yield "archive", "space", server.space
        if planned["has_catalogue"]:
            yield "archive", "catalogue", server.catalogue


class Server:
    def __init__(self, planned: ArchiveServer) -> None:
        self.planned = planned

    @cached_property
    def _answer(self) -> _State | str:
        words = ("/usr/bin/python3", "-m", "labdata.archive", "look", str(SERVER_SETTINGS), str(SERVER_KEYS))
        try:
            systemd.require_running(WRITER, WEB)
            done = execute(*words, env={"PYTHONPATH": str(SERVER_PROGRAM)}, seconds=120, check=False)
        except Fault as fault:
            return str(fault)
        if done.code:
            return done.complaint
        state: _State = json.loads(done.text)
        return state

    @property
    def _seen(self) -> _State:
        if isinstance(self._answer, str):
            raise Fault(self._answer)
        return self._answer

    def service(self) -> Verdict:
        if (links := self._seen["links"]) != {"good": 404, "old": 410, "forged": 403}:
            return "fault", f"nginx answered good, old and forged signed links wrongly: {links}. Run site.yml."
        live, planned = live_settings(), (self.planned["url"], self.planned["drives"], self.planned["servers"])
        if not live or (live["url"], live["drives"], live["servers"]) != planned:
            return "fault", "It runs with other drives or servers than the inventory has. Run site.yml."
        return "ok", f"{self.planned['url']}; old and forged links are refused"

    def drive(self, name: str, drive: Drive) -> Verdict:
        states = self._answer["drives"] if isinstance(self._answer, dict) else []
        state = next((each for each in states if each["slot"] == str(drive["slot"])), _DriveState())
        said = state.get("fault") or ("it is read-only" if state and not state["writable"] else None)
        if said:
            detail = f"{said}."
        else:
            status, detail = verdict_of(partial(filesystem_checks.filesystem, name, drive))
            if status != "fault":
                return status, detail
        fix = "`labdata archive lost` lists its files. Replace it, or take the slot out of lab_drives."
        return "fault", f"Slot {drive['slot']} ({drive['device'] or drive['mount']}): {detail} {fix}"

    def space(self) -> Verdict:
        if isinstance(self._answer, str):
            return "unchecked", "Not read, because the service does not answer."
        working = [each for each in self._seen["drives"] if "fault" not in each]
        free, size = sum(each["free"] for each in working), sum(each["size"] for each in working)
        detail = (
            f"{len(working)} of {len(self.planned['drives'])} drives, {free / max(size, 1):.0%} free, no redundancy"
        )
        status, said = capacity.judge("This server's archive", capacity.Space(free, size), "Add drives.")
        if not working:
            return "unchecked", detail
        return status, detail if status == "ok" else f"{said} It has {detail}."

    def catalogue(self) -> Verdict:
        if not (health := self._seen["catalogue"]):
            return "fault", "This server does not keep the catalogue yet. Run site.yml."
        if health["silent"]:
            return "fault", " ".join(f"It cannot reach {server}: {said}" for server, said in health["silent"].items())
        if health["unreadable"]:
            return (
                "fault",
                f"It could not read all of {', '.join(health['unreadable'])}. Unmount and replace that disk.",
            )
        if health["lost"]:
            places = ", ".join(f"slot {each['slot']} of {each['server']}" for each in health["lost"][:8])
            return "warning", f"It lists lost files, from {places}. Put them again, or run `labdata archive forget`."
        if health["unread"]:
            unread = counted(len(health["unread"]), "drive")
            return "warning", f"It has yet to read {unread}, and takes no file until then."
        return "ok", f"it knows all {sum('id' in each for each in health['drives'])} working drives"
