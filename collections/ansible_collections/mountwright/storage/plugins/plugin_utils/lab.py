"""From an inventory's plain values to a typed lab."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .backup.settings import Backup
from .core import spellings
from .core.model import (
    MAX_SHARES,
    Drive,
    Link,
    Monitoring,
    Network,
    NfsOptions,
    NfsServer,
    People,
    Share,
    Switch,
    Volume,
)
from .core.problems import Problems
from .core.reader import Reader
from .directory.settings import Directory
from .kerberos.settings import Kerberos
from .labdata.settings import DataTools, parse_data_tools
from .people.cells import account_name, account_number
from .people.sheets import Sheet
from .people.write_group import spelt_out


@dataclass
class Declared:
    """An inventory with its templates resolved."""

    groups: dict[str, list[str]]
    lab: dict[str, Any]
    hosts: dict[str, dict[str, Any]]
    addresses: dict[str, str] = field(default_factory=dict)
    """The management address of each host, where it is known without a secret."""
    other_variables: dict[str, list[str]] = field(default_factory=dict)
    """Every other name that starts with `lab_`, and the hosts that have it."""
    strays: set[str] = field(default_factory=set)
    """Hosts that have storage settings and are in no group that we know."""
    platforms: dict[str, Any] = field(default_factory=dict)
    """What each switch's `platform_file` holds."""
    roster: Sheet | None = None
    issued_uids: dict[int, str] = field(default_factory=dict)
    roster_path: Path | None = None
    found_files: set[str] = field(default_factory=set)
    """The storage systems' settings that name a file which is there."""
    folder: Path = Path()
    """The inventory's own, which relative paths start from."""
    logins: dict[str, str] = field(default_factory=dict)
    """The user that Ansible logs in as, where it is known without a secret."""


@dataclass
class Host:
    name: str
    links: dict[int, Link]
    """By position in `lab_links`, for messages."""
    volumes: dict[str, Volume]
    drives: dict[int, Drive]
    """By slot, in rising order."""
    nfs: NfsOptions
    nfs_by_server: dict[str, NfsOptions]
    nfs_server: NfsServer
    retired: bool
    staged: bool
    data_tools: DataTools | bool | None


@dataclass
class Lab:
    """What is shared. A storage system reads its own settings from `declared`."""

    declared: Declared
    networks: dict[str, Network]
    shares: dict[str, Share]
    hosts: dict[str, Host]
    switches: dict[str, Switch] = field(default_factory=dict)
    breakouts: dict[str, dict[int, str]] = field(default_factory=dict)
    people: People = field(default_factory=People)
    people_groups: dict[str, int] = field(default_factory=dict)
    monitoring: Monitoring | None = None
    backup: Backup | None = None
    directory: Directory | None = None
    kerberos: Kerberos | None = None

    def group(self, name: str) -> list[str]:
        return self.declared.groups.get(name, [])

    def path(self, written: str) -> str:
        """A file on the controller, in full."""
        return str(self.declared.folder / os.path.expanduser(written))


def parse_lab(declared: Declared, problems: Problems) -> Lab:
    reader = Reader(problems, None)
    shares = declared.lab.get("lab_shares")
    if isinstance(shares, Mapping) and len(shares) > MAX_SHARES:
        problems.error("lab_shares", f"{len(shares)} shares are more than the limit of {MAX_SHARES}", "Merge some.")
        shares = None
    lab = Lab(
        declared=declared,
        networks=reader.named(Network, declared.lab.get("lab_networks"), "lab_networks"),
        shares={name: spelt_out(share) for name, share in reader.named(Share, shares, "lab_shares").items()},
        hosts={name: _parse_host(name, values, Reader(problems, name)) for name, values in declared.hosts.items()},
    )
    lab.people = reader.entry(People, declared.lab.get("lab_people"), "lab_people") or People()
    for key, raw in reader.mapping(lab.people.groups, "lab_people.groups").items():
        group = reader.value(account_name, key, f"lab_people.groups.{key}")
        if (number := reader.value(account_number, "" if raw is None else raw, f"lab_people.groups.{key}")) and group:
            lab.people_groups[group] = number
    if (watched := declared.lab.get("lab_monitoring")) is not None:
        lab.monitoring = reader.entry(Monitoring, watched, "lab_monitoring")
    if (backup := declared.lab.get("lab_backup")) is not None:
        lab.backup = reader.entry(Backup, backup, "lab_backup")
    if lab.people.directory is not None:
        lab.directory = reader.entry(Directory, lab.people.directory, "lab_people.directory")
    if (realm := declared.lab.get("lab_kerberos")) is not None:
        lab.kerberos = reader.entry(Kerberos, realm, "lab_kerberos")
    for name in lab.group("switches"):
        _parse_switch(lab, name, Reader(problems, name))
    return lab


def _parse_switch(lab: Lab, name: str, reader: Reader) -> None:
    raw = lab.declared.hosts[name].get("lab_switch")
    if raw is None:
        if not reader.problems.reported("lab_switch", name):
            reader.error("lab_switch", "a switch needs this setting", "Add it, with `os`, `model` and `breakouts`.")
        return
    if switch := reader.entry(Switch, raw, "lab_switch"):
        lab.switches[name] = switch
    breakouts = raw.get("breakouts") if isinstance(raw, Mapping) else None
    modes = lab.breakouts.setdefault(name, {})
    cage_number = spellings.whole_number(0, 999, "no switch has such a cage")
    if not reader.mapping(breakouts, "lab_switch.breakouts") or not breakouts:
        return
    for key, written in breakouts.items():  # as written, since 1 and "1" are two keys
        cage = reader.value(cage_number, str(key), f"lab_switch.breakouts.{key}")
        mode = reader.value(spellings.breakout_mode, "" if written is None else written, f"lab_switch.breakouts.{key}")
        if cage in modes:
            reader.error(f"lab_switch.breakouts.{cage}", "the cage is listed twice", "Remove one.", key)
        elif cage is not None and mode:
            modes[cage] = mode


def _parse_host(name: str, values: Mapping[str, object], reader: Reader) -> Host:
    nfs = reader.mapping(values.get("lab_nfs"), "lab_nfs")
    overrides = reader.mapping(nfs.pop("servers", None), "lab_nfs.servers")
    options = reader.entry(NfsOptions, nfs, "lab_nfs", also=("servers",)) or NfsOptions()
    by_server = {}
    for server, raw in overrides.items():
        if override := reader.entry(NfsOptions, raw, f"lab_nfs.servers.{server}"):
            by_server[server] = options.model_copy(update=override.model_dump(exclude_unset=True))
    return Host(
        name=name,
        links=reader.numbered(Link, values.get("lab_links"), "lab_links"),
        volumes=reader.named(Volume, values.get("lab_volumes"), "lab_volumes"),
        drives=_parse_drives(values.get("lab_drives"), reader),
        nfs=options,
        nfs_by_server=by_server,
        nfs_server=reader.entry(NfsServer, values.get("lab_nfs_server"), "lab_nfs_server") or NfsServer(),
        retired=reader.value(spellings.one_of("active", "retired"), values.get("lab_state"), "lab_state") == "retired",
        staged=bool(reader.value(spellings.flag, values.get("lab_staged"), "lab_staged")),
        data_tools=parse_data_tools(values.get("lab_data"), reader),
    )


def _parse_drives(raw: object, reader: Reader) -> dict[int, Drive]:
    raw = spellings.listed(raw)
    written = dict(enumerate(raw, 1)) if isinstance(raw, list | tuple) else reader.mapping(raw, "lab_drives")
    slot_number, drives = spellings.whole_number(0, 999, "a label has room for three digits"), {}
    for key, value in written.items():
        path = f"lab_drives.{key}"
        slot = reader.value(slot_number, key, path)
        if isinstance(value, Mapping):
            drive = reader.entry(Drive, value, path)
        else:
            disk = reader.value(spellings.ready_device, "" if value is None else value, path)
            drive = Drive(disk=disk) if disk else None
        if slot in drives:
            reader.error(path, "the slot is listed twice", "Remove one.", key)
        elif drive and bool(drive.disk) == bool(drive.mounted):
            reader.error(path, "a drive has one of `disk` and `mounted`", "Give exactly one.", value)
        elif drive and slot is not None:
            drives[slot] = drive
    if len(drives) < len(written):
        reader.problems.mark("lab_drives", reader.host)
    return dict(sorted(drives.items()))
