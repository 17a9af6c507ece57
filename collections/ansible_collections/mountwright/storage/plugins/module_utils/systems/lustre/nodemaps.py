"""Who may mount what. Each client has a nodemap of its own, so no change moves it through one that squashes it."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from ipaddress import IPv4Address

from ...core.commands import execute
from ...core.plan.lustre import Grant, LustreFileSystem
from ...core.run import Run
from ...core.verdicts import Verdict
from ...core.wording import counted, for_some
from . import parameters, registry

_DEFAULT, _SERVERS = "default", "mw_servers"
_OF_A_CLIENT = re.compile(r"mw_[0-9a-f]{8}")
# Lustre shows two properties under another name than it sets them by.
_SHOWN_AS = {"admin": "admin_nodemap", "trusted": "trusted_nodemap"}
_CLOSED = {"deny_mount": "1", "deny_unknown": "1", "admin": "0", "trusted": "0"}
# A new nodemap begins as a copy of the default one.
_OPEN = {"deny_mount": "0", "deny_unknown": "0", "trusted": "1"}
_FOR_SERVERS = {**_OPEN, "admin": "1"}
# Without the role server_upcall, a client's groups are believed, as NFS believes them, and servers need no accounts.
# Without byfid_ops, no file outside a share can be opened by its number.
_FOR_CLIENTS = {**_OPEN, "admin": "0", "rbac": "dne_ops,file_perms,fscrypt_admin"}

Command = Sequence[str]


@dataclass
class _Nodemap:
    shown: dict[str, str] = field(default_factory=dict)

    def has(self, key: str, value: str) -> bool:
        return sorted(self.shown.get(_SHOWN_AS.get(key, key), "").split(",")) == value.split(",")

    def nids(self, key: str = "ranges") -> list[str]:
        pairs = re.findall(r"start_nid: (\S+), end_nid: (\S+) ", self.shown.get(key, ""))
        return [first if first == last else _as_range(first, last) for first, last in pairs]

    @property
    def filesets(self) -> dict[str, bool]:
        """Whether each is read-only."""
        found = re.findall(r"\{ \w+: +(/[^,\s]*)(, mode: ro)? \}", self.shown.get("fileset", ""))
        return {path: bool(mode) for path, mode in found}


def _as_range(first: str, last: str) -> str:
    (low, _, net), high = first.partition("@"), last.partition("@")[0]
    parts = (one if one == other else f"[{one}-{other}]" for one, other in zip(low.split("."), high.split(".")))
    return f"{'.'.join(parts)}@{net}"


def name_of(nid: str) -> str:
    """A name has at most 16 characters."""
    return f"mw_{int(IPv4Address(nid.partition('@')[0])):08x}"


def _live() -> dict[str, _Nodemap]:
    keys = [_SHOWN_AS.get(key, key) for key in (*_FOR_CLIENTS, "readonly_mount", "ranges", "banlist", "fileset")]
    found: dict[str, _Nodemap] = {_DEFAULT: _Nodemap()}
    for parameter, text in parameters.read(*(f"nodemap.*.{key}" for key in keys)).items():
        _, name, key = parameter.split(".")
        found.setdefault(name, _Nodemap()).shown[key] = text
    return found


def _is_active() -> bool:
    return parameters.read("nodemap.active").get("nodemap.active") == "1"


def _send(run: Run, change: str, name: str, commands: list[Command]) -> None:
    def send() -> None:
        for verb, *words in commands:
            execute("lctl", f"nodemap_{verb}", "--name", name, *words, seconds=120)

    if commands:
        run.do(change, send)


def _properties(live: _Nodemap | None, wanted: dict[str, str]) -> list[Command]:
    made: list[Command] = [] if live else [["add"]]
    wrong = [key for key, value in wanted.items() if not (live and live.has(key, value))]
    return [*made, *(["modify", "--property", key, "--value", wanted[key]] for key in wrong)]


def _ranges(verb: str, nids: Collection[str]) -> list[Command]:
    return [[verb, "--range", nid] for nid in sorted(nids)]


def admit(run: Run, system: LustreFileSystem) -> None:
    """All that gives access, and nothing that takes it from a client."""
    live, servers = _live(), set(system["servers"].values())
    banned = {*servers, *(grant["nid"] for grant in system["grants"])}.intersection(live[_DEFAULT].nids("banlist"))
    _send(run, "refuse hosts outside the inventory", _DEFAULT, _properties(live[_DEFAULT], _CLOSED))
    _send(run, for_some("lift the ban of", sorted(banned)), _DEFAULT, _ranges("banlist_del", banned))
    for nid in sorted(nid for nid in servers if name_of(nid) in live):
        _send(run, f"forget the client that had {nid}", name_of(nid), [["del"]])
    trusted = set(live.get(_SERVERS, _Nodemap()).nids())
    commands = _properties(live.get(_SERVERS), _FOR_SERVERS)
    commands += [*_ranges("del_range", trusted - servers), *_ranges("add_range", servers - trusted)]
    _send(run, for_some("trust root on", list(system["servers"])), _SERVERS, commands)
    for grant in system["grants"]:
        name = name_of(grant["nid"])
        _send(run, for_some(f"let {grant['host']} mount", list(grant["filesets"])), name, _given(grant, live.get(name)))
    if not _is_active():
        run.do("enforce who may mount", partial(execute, "lctl", "nodemap_activate", "1", seconds=120))


def _given(grant: Grant, live: _Nodemap | None) -> list[Command]:
    """Its address comes last, since a nodemap without filesets allows the whole filesystem."""
    writes = not all(grant["filesets"].values())
    commands = _properties(live, {**_FOR_CLIENTS, "readonly_mount": "0"} if writes else _FOR_CLIENTS)
    filesets, nids = (live.filesets, set(live.nids())) if live else ({}, set())
    for path, is_read_only in grant["filesets"].items():
        if path not in filesets:
            commands.append(["fileset_add", "--alt", *(["--ro"] if is_read_only else []), "--fileset", path])
        elif filesets[path] and not is_read_only:
            commands.append(["fileset_modify", "--rw", "--fileset", path])
    if not (writes or nids):
        commands += _properties(live or _Nodemap(), {"readonly_mount": "1"})
    return [*commands, *_ranges("del_range", nids - {grant["nid"]}), *_ranges("add_range", {grant["nid"]} - nids)]


def withdraw(run: Run, file_system: LustreFileSystem, settled: Collection[str]) -> None:
    """After the clients have had their turn. Those that are `settled` now mount only what is planned."""
    if not registry.is_running():
        return
    live, connected = _live(), registry.connected()
    planned = {name_of(grant["nid"]): grant for grant in file_system["grants"]}
    for name, nodemap in sorted(live.items()):
        if grant := planned.get(name):
            is_quiet = grant["host"] in settled or grant["nid"] not in connected
            _send(run, f"narrow what {grant['host']} may mount", name, _taken(grant, nodemap, is_quiet))
        elif not _OF_A_CLIENT.fullmatch(name):
            continue
        elif at_work := connected.intersection(nodemap.nids()).difference(file_system["retired"]):
            run.warn(
                f"{min(at_work)} is no longer a client of Lustre, and keeps its access while it has it mounted. End "
                "its work and run again, or list it with `lab_state: retired` to cut it off."
            )
        else:
            _send(run, f"refuse {', '.join(nodemap.nids()) or name}", name, [["del"]])
    # A ban also ends what is mounted, and reaches files that are open.
    unbanned = set(file_system["retired"]).difference(live[_DEFAULT].nids("banlist"))
    _send(run, for_some("ban the retired", sorted(unbanned)), _DEFAULT, _ranges("banlist_add", unbanned))


def _taken(grant: Grant, live: _Nodemap, is_quiet: bool) -> list[Command]:
    """Filesets are looked at only when a mount begins, so a job goes on."""
    commands: list[Command] = []
    if not grant["filesets"].keys() <= live.filesets.keys():
        return commands  # it has not been admitted, and its last fileset must not go
    for path, is_read_only in live.filesets.items():
        if path not in grant["filesets"]:
            commands.append(["fileset_del", "--fileset", path])
        elif grant["filesets"][path] and not is_read_only:
            commands.append(["fileset_modify", "--ro", "--fileset", path])
    # Only this stops a remount by root, and it holds for all of a client's mounts, also for one that reconnects.
    if all(grant["filesets"].values()) and is_quiet:
        commands += _properties(live, {"readonly_mount": "1"})
    return commands


def check(system: LustreFileSystem) -> Verdict:
    admit(missing := Run(check_mode=True), system)
    if missing.changes:
        return "fault", f"Run site.yml, to {'; '.join(missing.changes[:8])}."
    withdraw(surplus := Run(check_mode=True), system, settled=())
    said = [f"Run site.yml, to {change}." for change in surplus.changes] + surplus.warnings
    strangers = [name for name in _live() if name not in (_DEFAULT, _SERVERS) and not _OF_A_CLIENT.fullmatch(name)]
    if strangers:
        said.append(f"{for_some('Nodemaps that Mountwright did not make may admit other hosts:', strangers)}.")
    if said:
        return "warning", " ".join(said[:8])
    return "ok", f"{counted(len(system['grants']), 'client')} may mount, as planned, and no other host"


def check_copy() -> Verdict:
    """On any other server, which gets them from the management service."""
    if _is_active() and _live()[_DEFAULT].has("deny_mount", "1"):
        return "ok", "hosts outside the inventory are refused"
    return "fault", "This server admits any host. Run site.yml, with the management host."
