"""The tables of `mountwright status`."""

from collections.abc import Callable, Iterator

from ansible_collections.mountwright.storage.plugins.module_utils.core.results import HostStatus, LinkStatus
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import CheckResult
from ansible_collections.mountwright.storage.plugins.module_utils.core.wording import format_speed
from ansible_collections.mountwright.storage.plugins.module_utils.verify.systems import SYSTEMS
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_size
from mountwright.output import Section

SYSTEM_NAMES = [system.name for system in SYSTEMS if system.status_kinds]
"""Of the storage systems that have a list of checks in a host's status."""
Checks = dict[str, list[CheckResult]]
"""One system's, by host."""


def sections(states: dict[str, str], seen: dict[str, HostStatus]) -> Iterator[Section]:
    columns = ["Hosts", "State", "Not checked", "Links", "Transport", "Mounts", "Kernel"]
    cells = {name: (state, *_host(seen.get(name))) for name, state in states.items()}
    yield Section("Hosts", columns, _merged(cells))
    yield Section("Volumes", ["Server", "Volume", "State", "Free", "Size", "Detail"], _volumes(seen))
    yield Section("Backup", ["Host", "Share", "Last backup", "Last proven restore"], _backups(seen))
    for system, summary in _SUMMARIES.items():
        yield summary(_checks_of(system, seen))
    for system in SYSTEM_NAMES:
        if system not in _SUMMARIES:
            yield _listed(system, _checks_of(system, seen))


def _checks_of(system: str, seen: dict[str, HostStatus]) -> Checks:
    return {name: checks for name, host in seen.items() if isinstance(checks := host.get(system), list)}


def _merged(cells_by_host: dict[str, tuple[str, ...]]) -> list[list[str]]:
    """Hosts that look alike share a row, so that a hundred desktops fit one screen."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, cells in cells_by_host.items():
        alike.setdefault(cells, []).append(name)
    return [[some(names, 200), *cells] for cells, names in alike.items()]


def _host(host: HostStatus | None) -> tuple[str, ...]:
    if host is None:
        return "", "", "", "", ""
    unchecked = sum(each["status"] == "unchecked" for each in host["checks"])
    transports = sorted({each["transport"].upper() for each in host["mounts"] if each["transport"]})
    working = sum(each["status"] != "fault" for each in host["mounts"])
    mounts = f"{working} of {len(host['mounts'])}" if host["mounts"] else ""
    return str(unchecked or ""), ", ".join(map(_link, host["links"])), "+".join(transports), mounts, host["kernel"]


def _link(link: LinkStatus) -> str:
    speed = format_speed(link["speed"]) if link["speed"] else ""
    return f"{speed} (fault)".strip() if link["status"] == "fault" else speed or "up"


def _volumes(seen: dict[str, HostStatus]) -> Iterator[list[str]]:
    for name, host in seen.items():
        for each in host["volumes"]:
            free, size = _size(each["free_bytes"]), _size(each["size_bytes"])
            yield [name, each["name"], each["status"], free, size, each["detail"]]


def _backups(seen: dict[str, HostStatus]) -> Iterator[list[str]]:
    """What is not `ok` is told in full below the tables, with its age."""
    for name, host in seen.items():
        said = {
            (each["check"], each["subject"]): each["detail"] if each["status"] == "ok" else each["status"]
            for each in host["checks"]
        }
        for share in (subject for kind, subject in said if kind == "backup"):
            yield [name, share, said["backup", share], said["restore", share]]


def _size(amount: int | None) -> str:
    return "" if amount is None else format_size(amount, binary=True)


def _listed(title: str, checks: Checks) -> Section:
    rows = ([name, each["subject"], each["status"], each["detail"]] for name, own in checks.items() for each in own)
    return Section(title, ["Host", "Subject", "State", "Detail"], rows)


def _minio(checks: Checks) -> Section:
    cells: dict[str, tuple[str, ...]] = {}
    for name, own in checks.items():
        said = {each["subject"]: each["detail"] if each["status"] == "ok" else each["status"] for each in own}
        if "servers" in said:
            cells[name] = said["servers"], said["drives"], said["layout"]
    return Section("Object store", ["Hosts", "Servers", "Drives", "Layout"], _merged(cells))


def _beegfs(checks: Checks) -> Section:
    targets = {name: [each for each in own if each["subject"] == "targets"] for name, own in checks.items()}
    return _listed("BeeGFS", targets)


def _ceph(checks: Checks) -> Section:
    """Each monitor's host tells of the whole cluster, so what they agree on is shown once."""
    alike: dict[tuple[str, str, str], list[str]] = {}
    for name, own in checks.items():
        for each in own:
            alike.setdefault((each["subject"], each["status"], each["detail"]), []).append(name)
    rows = ([subject, status, detail, some(names, 200)] for (subject, status, detail), names in sorted(alike.items()))
    return Section("Ceph", ["Subject", "State", "Detail", "Seen from"], rows)


def _archive(checks: Checks) -> Section:
    rows = ([name, each["detail"]] for name, own in checks.items() for each in own if each["subject"] == "space")
    return Section("Archive", ["Server", "Drives"], rows)


_SUMMARIES: dict[str, Callable[[Checks], Section]] = {
    "minio": _minio,
    "beegfs": _beegfs,
    "ceph": _ceph,
    "archive": _archive,
}
"""A system needs no entry here: without one, all its checks are listed."""
