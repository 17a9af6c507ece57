from collections.abc import Iterator
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.results import MeasuredVolume, UsageRow
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_size
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.sheets import as_csv
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.lustre.planning import file_system_of
from mountwright.answers import answer, refuse
from mountwright.commands.remote import Reach, reaches_hosts, summarise
from mountwright.output import FAULT, note, print_table

_CSV_COLUMNS = ("share", "user", "name", "state", "used_bytes", "quota_bytes")
_MOST_OWNERS = 10


class VolumeRow(MeasuredVolume):
    server: str


class ShareRow(UsageRow):
    server: str


class PersonRow(ShareRow):
    name: str
    state: str


@reaches_hosts
def usage(
    reach: Reach, csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False
) -> None:
    """Show space and quota by volume, share and person.

    It changes nothing.
    """
    if csv and reach.as_json:
        refuse("--csv", "it cannot go with --json", "Choose one.", reach.as_json)
    planned = reach.source.plan()
    limit = ",".join(_measuring(planned.lab, planned.plan)) if planned.lab else "nfs_servers"
    if not limit:
        reason = "the lab has none, and `usage` measures only the shares of its own NFS servers, CephFS and Lustre"
        refuse("nfs_servers", reason, "For the space of other storage, run `mountwright status`.", reach.as_json)
    plan = reach.check(limit, "usage", planned).plan
    outcome = reach.run("usage", limit, quiet=True)
    measured: list[tuple[str, MeasuredVolume]] = sorted(outcome.measured, key=lambda each: each[0])
    volumes: list[VolumeRow] = [{"server": server, **volume} for server, volume in measured]
    clusters = (("Ceph", plan["ceph"]), ("Lustre", file_system_of(plan)))
    spread = {folder["share"]: title for title, cluster in clusters if cluster for folder in cluster["folders"]}
    rows: list[ShareRow] = [
        {**row, "server": spread.get(row["share"], server)}
        for server, own in sorted(outcome.usage.items())
        for row in own
    ]
    shares = [row for row in rows if not row["user"]]
    people = list(_with_names([row for row in rows if row["user"]], plan))
    if reach.as_json:
        whole = [{key: value for key, value in row.items() if key != "user"} for row in shares]
        answer(outcome.verdict() | {"volumes": volumes, "shares": whole, "people": people}, reach.problems)
    elif csv:
        cells = [[row.get(column) for column in _CSV_COLUMNS] for row in (*shares, *people)]
        # With a byte order mark, without which Excel misreads accents.
        print(f"\ufeff{as_csv([list(_CSV_COLUMNS), *cells])}", end="")
    else:
        _print(volumes, shares, people)
    summarise("warning", outcome.warnings, "yellow", note)
    summarise("failed", outcome.failures, "red", note)
    if not outcome.ok:
        raise typer.Exit(FAULT)


def _measuring(lab: Lab, plan: Plan) -> list[str]:
    monitors = plan["ceph"]["monitors"] if plan["ceph"] and plan["ceph"]["folders"] else []
    return [*filter(lab.group, ("nfs_servers", "lustre_mgs")), *monitors]


def _with_names(rows: list[ShareRow], plan: Plan) -> Iterator[PersonRow]:
    roster = {person["user"]: person for person in plan["people"]}
    for row in rows:
        if row["user"] and (person := roster.get(row["user"])):
            yield {**row, "name": person["name"], "state": person["state"]}
        else:
            yield {**row, "name": "", "state": "" if plan["directory"] else "not in the roster"}


def _print(volumes: list[VolumeRow], shares: list[ShareRow], people: list[PersonRow]) -> None:
    print_table("Volumes", ["Volume", "Server", "Free", "Size", "Full", "Inodes used"], map(_volume, volumes))
    print_table(
        "Shares",
        ["Share", "Server", "Used", "Quota", "Full", "Files"],
        ([row["share"], row["server"], *_amounts(row), _count(row["files"])] for row in shares),
    )
    print_table("Who fills the shares", ["Share", "Owner", "Used", "Files"], _owners(shares))
    print_table("Snapshots", ["Share", "Server", "Kept", "Oldest", "Newest", "Old files"], _snapshots(volumes))
    by_size = sorted(people, key=lambda row: (row["share"], -(row["used_bytes"] or 0)))
    print_table(
        "People",
        ["Share", "User", "Name", "State", "Used", "Quota", "Full", "Files"],
        (
            [row["share"], row["user"], row["name"], row["state"], *_amounts(row), _count(row["files"])]
            for row in by_size
        ),
    )


def _volume(row: VolumeRow) -> list[str]:
    free, size = format_size(row["free_bytes"], binary=True), format_size(row["size_bytes"], binary=True)
    fills = _fill(row["free_bytes"], row["size_bytes"]), _fill(row["free_inodes"], row["inodes"])
    return [row["volume"], row["server"], free, size, *fills]


def _snapshots(volumes: list[VolumeRow]) -> Iterator[list[str]]:
    for volume in volumes:
        for row in volume.get("snapshots", []):
            if names := row["names"]:
                held = format_size(row["held_bytes"], binary=True)
                yield [
                    row["share"] if row["is_on"] else f"{row['share']} (ended)",
                    volume["server"],
                    str(len(names)),
                    names[0],
                    names[-1],
                    held if row["is_whole"] else f"at least {held}",
                ]


def _fill(free: int, total: int) -> str:
    return f"{1 - free / total:.0%}" if total else ""


def _owners(shares: list[ShareRow]) -> Iterator[list[str]]:
    for share in shares:
        for owner in share.get("owners", [])[:_MOST_OWNERS]:
            used = format_size(owner["used_bytes"], binary=True)
            name = owner["user"] or f"UID {owner['uid']}"
            yield [
                share["share"],
                name,
                used if share["owners_are_whole"] else f"at least {used}",
                _count(owner["files"]),
            ]


def _count(files: int | None) -> str:
    return "" if files is None else f"{files:,}"


def _amounts(row: UsageRow) -> list[str]:
    used, limit = row["used_bytes"], row["quota_bytes"]
    if used is None:
        return ["not known", format_size(limit) if limit else "", ""]
    return [
        format_size(used, binary=not limit or "i" in format_size(limit)),
        *([format_size(limit), f"{used / limit:.0%}"] if limit else ["", ""]),
    ]
