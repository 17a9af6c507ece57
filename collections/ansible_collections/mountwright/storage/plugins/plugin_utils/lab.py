"""From an inventory's plain values to a typed lab, keeping whatever is valid so that later checks still run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from . import spellings
from .model import MAX_SHARES, Entry, Link, Network, NfsOptions, NfsServer, People, Share, Switch, Volume
from .people.cells import account_name, account_number
from .people.sheets import Sheet
from .problems import NO_VALUE, Problems, suggest
from .spellings import BadValue

LAB_VARIABLES = ("lab_networks", "lab_shares", "lab_people")
HOST_VARIABLES = ("lab_links", "lab_volumes", "lab_nfs", "lab_nfs_server", "lab_state", "lab_staged")
SWITCH_VARIABLES = ("lab_switch", "lab_staged")
# Part of the contract, accepted, and not acted on yet. Their values are never read, so they need no secret.
LATER_VARIABLES = ("lab_drives", "lab_minio", "lab_beegfs", "lab_beegfs_id")
# Read by roles alone, so that planning needs no secret.
SECRET_VARIABLES = ("lab_password_hashes",)

E = TypeVar("E", bound=Entry)
T = TypeVar("T")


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
    logins: dict[str, str] = field(default_factory=dict)
    """The user that Ansible logs in as, where it is known without a secret."""


@dataclass
class Host:
    name: str
    links: dict[int, Link]
    """By position in `lab_links`, for messages."""
    volumes: dict[str, Volume]
    nfs: NfsOptions
    nfs_by_server: dict[str, NfsOptions]
    nfs_server: NfsServer
    retired: bool
    staged: bool


@dataclass
class Lab:
    declared: Declared
    networks: dict[str, Network]
    shares: dict[str, Share]
    hosts: dict[str, Host]
    switches: dict[str, Switch] = field(default_factory=dict)
    breakouts: dict[str, dict[int, str]] = field(default_factory=dict)
    people: People = field(default_factory=People)
    people_groups: dict[str, int] = field(default_factory=dict)

    def group(self, name: str) -> list[str]:
        return self.declared.groups.get(name, [])


def parse_lab(declared: Declared, problems: Problems) -> Lab:
    reader = Reader(problems, None)
    shares = declared.lab.get("lab_shares")
    if isinstance(shares, Mapping) and len(shares) > MAX_SHARES:
        problems.error("lab_shares", f"{len(shares)} shares are more than the limit of {MAX_SHARES}", "Merge some.")
        shares = None
    lab = Lab(
        declared=declared,
        networks=reader.named(Network, declared.lab.get("lab_networks"), "lab_networks"),
        shares=reader.named(Share, shares, "lab_shares"),
        hosts={name: _parse_host(name, values, Reader(problems, name)) for name, values in declared.hosts.items()},
    )
    lab.people = reader.entry(People, declared.lab.get("lab_people"), "lab_people") or People()
    for key, raw in reader.mapping(lab.people.groups, "lab_people.groups").items():
        group = reader.value(account_name, key, f"lab_people.groups.{key}")
        if (number := reader.value(account_number, "" if raw is None else raw, f"lab_people.groups.{key}")) and group:
            lab.people_groups[group] = number
    for name in lab.group("switches"):
        _parse_switch(lab, name, Reader(problems, name))
    return lab


def _parse_switch(lab: Lab, name: str, reader: "Reader") -> None:
    raw = lab.declared.hosts[name].get("lab_switch")
    if raw is None:
        if not reader.problems.reported("lab_switch", name):
            reader.error("lab_switch", "a switch needs this setting", "Add it, with `os`, `model` and `breakouts`.")
        return
    if switch := reader.entry(Switch, raw, "lab_switch"):
        lab.switches[name] = switch
    breakouts, modes = raw.get("breakouts") if isinstance(raw, Mapping) else None, lab.breakouts.setdefault(name, {})
    cage_number = spellings.whole_number(0, 999, "no switch has such a cage")
    for key, written in breakouts.items() if reader.mapping(breakouts, "lab_switch.breakouts") and breakouts else ():
        cage = reader.value(cage_number, str(key), f"lab_switch.breakouts.{key}")
        mode = reader.value(spellings.breakout_mode, "" if written is None else written, f"lab_switch.breakouts.{key}")
        if cage in modes:
            reader.error(f"lab_switch.breakouts.{cage}", "the cage is listed twice", "Remove one.", key)
        elif cage is not None and mode:
            modes[cage] = mode


def _parse_host(name: str, values: Mapping[str, Any], reader: "Reader") -> Host:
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
        nfs=options,
        nfs_by_server=by_server,
        nfs_server=reader.entry(NfsServer, values.get("lab_nfs_server"), "lab_nfs_server") or NfsServer(),
        retired=reader.value(spellings.one_of("active", "retired"), values.get("lab_state"), "lab_state") == "retired",
        staged=bool(reader.value(spellings.flag, values.get("lab_staged"), "lab_staged")),
    )


@dataclass
class Reader:
    """Validates the settings of one host, or of the lab, and reports in the inventory's own terms."""

    problems: Problems
    host: str | None

    def error(self, path: str, reason: str, fix: str, found: object = NO_VALUE) -> None:
        self.problems.error(path, reason, fix, found=found, host=self.host)

    def value(self, read: Callable[[object], T], raw: object, path: str) -> T | None:
        try:
            return None if raw is None else read(raw)
        except BadValue as bad:
            self.error(path, bad.reason, bad.fix, raw)
            return None

    def mapping(self, raw: object, path: str) -> dict[str, Any]:
        if isinstance(raw, Mapping):
            return {str(key): value for key, value in raw.items()}
        if raw is not None:
            self.error(path, "a mapping belongs here", "Write it as `key: value` lines.", raw)
        return {}

    def named(self, model: type[E], raw: object, path: str) -> dict[str, E]:
        entries = {}
        for name, values in self.mapping(raw, path).items():
            valid_name = self.value(spellings.name, name, f"{path}.{name}")
            if (entry := self.entry(model, values, f"{path}.{name}")) and valid_name:
                entries[valid_name] = entry
        return entries

    def numbered(self, model: type[E], raw: object, path: str) -> dict[int, E]:
        if not isinstance(raw, list | tuple):
            if raw is not None:
                self.error(path, "a list belongs here", "Start each entry with a dash.", raw)
            return {}
        entries = {index: self.entry(model, values, f"{path}[{index}]") for index, values in enumerate(raw)}
        return {index: entry for index, entry in entries.items() if entry}

    def entry(self, model: type[E], raw: object, path: str, also: tuple[str, ...] = ()) -> E | None:
        """The entry without its invalid keys, or None when it cannot do without them."""
        values = self.mapping(raw, path)
        if raw is not None and not isinstance(raw, Mapping):
            return None
        known = [*model.model_fields, *also]
        given = {key: value for key, value in values.items() if value is not None or key not in known}
        try:
            return model.model_validate(given)
        except ValidationError as invalid:
            for detail in invalid.errors():
                self._report(detail, path, known)
                given.pop(str(detail["loc"][0]), None)
        try:
            return model.model_validate(given)
        except ValidationError:
            return None

    def _report(self, detail: ErrorDetails, path: str, known: list[str]) -> None:
        key = str(detail["loc"][0])
        setting = f"{path}.{key}"
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, BadValue):
            self.error(setting, cause.reason, cause.fix, detail["input"])
        elif detail["type"] == "missing":
            self.error(setting, "this setting is required", f"Add `{key}`.")
        elif detail["type"] == "extra_forbidden":
            self.error(setting, "there is no such setting", suggest(key, known), key)
        else:
            self.error(setting, detail["msg"].lower(), "See docs/inventory.md for its form.", detail["input"])
