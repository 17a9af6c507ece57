"""The live export table, compared with the plan."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from ipaddress import ip_address, ip_network
from pathlib import Path, PurePosixPath

from ...core.commands import within
from ...core.files import read
from ...core.options import as_mapping, security_of
from ...core.plan.nfs import Export
from ...host.mount_table import unescape
from ...shares.findings import Served
from .nfs_options import SECURITY

DROP_IN = Path("/etc/exports.d/mountwright.exports")

Table = dict[tuple[str, str], list[str]]
"""Options by path and client."""


def escape(path: str) -> str:
    return re.sub(rb"[^!-~]", lambda odd: b"\\%03o" % odd[0][0], path.encode()).decode()


def parse_table(etab: str) -> Table:
    rows = re.findall(r"^(\S+)\s+(\S*?)\((.*)\)$", etab, re.MULTILINE)
    return {(unescape(path), client): options.split(",") for path, client, options in rows}


def live_table() -> Table:
    return parse_table(read("/var/lib/nfs/etab"))


def _lines_of_others() -> Iterator[tuple[str, str]]:
    """Each path that another file exports, with the line that does."""
    for file in [Path("/etc/exports"), *sorted(DROP_IN.parent.glob("*.exports"))]:
        for number, line in enumerate(read(file).splitlines() if file != DROP_IN else (), 1):
            if found := re.match(r'\s*(?:"(/[^"]*)"|(/\S*))', line):
                path = os.path.normpath(unescape(found[1] or found[2]))
                yield path, f"line {number} of {file}: {' '.join(line.split())}"


def paths_of_others() -> set[str]:
    return {path for path, _ in _lines_of_others()}


def objections(exports: list[Export]) -> Iterator[str]:
    """What other exports on this server would undo ours, or lose by them. All can be known before a change."""
    ours, table, others = {export["path"] for export in exports}, live_table(), paths_of_others()
    for path, line in _lines_of_others():
        # exportfs follows symbolic links.
        if ours and within(20, path, partial(os.path.realpath, path)) in ours:
            yield f"{path} is exported already, and the inventory could not limit who mounts it. Remove {line}"
    still_declared = {path for path, line in _lines_of_others() if re.search(r"fsid=(0|root)\b", line)}
    yield from _hiding_ours(exports, {key: options for key, options in table.items() if key[0] in still_declared})
    if any(differences(exports, table, others)):
        for path in made_by_hand(exports, table, others):
            yield f"{path} was exported by hand, and a reload would drop it. Put it in /etc/exports, or unexport it."


def differences(exports: list[Export], table: Table, others: set[str]) -> Iterator[str]:
    planned = {(export["path"], client): export["options"] for export in exports for client in export["clients"]}
    paths = {path for path, _ in planned}
    for (path, client), options in planned.items():
        if (path, client) not in table:
            yield f"{path} is not exported to {client}."
        elif lacking := [option for option in options if option not in table[path, client]]:
            yield f"{path} is exported to {client} without {', '.join(lacking)}."
        elif others_too := _flavours(table[path, client]) - _flavours(options):
            yield f"{path} is exported to {client} with sec={min(others_too)} too."
    yield from _hiding_ours(exports, table)
    for (path, client), options in table.items():
        once_ours = path not in others and _guarded(options)
        if (path, client) not in planned and (path in paths or once_ours):
            source = " Remove it from /etc/exports or /etc/exports.d." if path in others else ""
            yield f"{path} is exported to {client or 'everyone'}, which the inventory does not allow.{source}"


def _hiding_ours(exports: list[Export], table: Table) -> Iterator[str]:
    ours = [client for export in exports for client in export["clients"]]
    for (path, client), options in table.items():
        if {"fsid=0", "fsid=root"} & set(options) and path != "/" and _may_name_ours(client, ours):
            yield f"{path} has fsid=0, which hides every share from {client or 'everyone'}. Drop that option."


def _may_name_ours(client: str, addresses: list[str]) -> bool:
    """Of a host name or a netgroup that cannot be told here; the client's own mount then fails."""
    try:
        network = ip_network("0.0.0.0/0" if client in ("", "*") else client, strict=False)
        return any(ip_address(ours) in network for ours in addresses)
    except ValueError:
        return False


def made_by_hand(exports: list[Export], table: Table, others: set[str]) -> list[str]:
    known = others.union(export["path"] for export in exports)
    return sorted({path for (path, _), options in table.items() if path not in known and not _guarded(options)})


def _guarded(options: list[str]) -> bool:
    """Every export of ours has this option, which is how one that left the inventory is known."""
    return any(option.startswith("mountpoint=") for option in options)


def wider_exports(exports: list[Export], table: Table) -> list[str]:
    """Someone else's exports of a parent folder, which open our shares to their clients too."""
    return [
        f"{path} is exported to {client or 'everyone'} by another file, which opens the shares inside it too."
        for path, client in table
        if any(export["path"].startswith(path.rstrip("/") + "/") for export in exports)
    ]


def _flavours(options: list[str]) -> set[str]:
    return {flavour for option in options if option.startswith("sec=") for flavour in option[4:].split(":")} or {"sys"}


def _is_within(path: str, folder: str) -> bool:
    return PurePosixPath(path).is_relative_to(folder)


def weaker_exports(exports: list[Export], table: Table) -> list[str]:
    """Anyone's exports of the filesystem of a Kerberos share, through which its files can be reached by handle."""
    found = []
    for export in (export for export in exports if security_of(export["options"]) != "sys"):
        volume, own = as_mapping(export["options"])["mountpoint"], security_of(export["options"])
        for (path, _), options in table.items():
            if "subtree_check" in options:
                reaches_it = _is_within(path, export["path"]) or _is_within(export["path"], path)
            else:
                reaches_it = _is_within(path, volume)
            if reaches_it and (weaker := _flavours(options) - set(SECURITY[SECURITY.index(own) :])):
                found.append(f"{path} is exported with sec={min(weaker)}, which undoes the {own} of {export['path']}.")
    return list(dict.fromkeys(found))


def exported() -> Iterator[tuple[Served, str]]:
    """From our exports file, each with the mount point of its volume."""
    for share, lines in re.findall(r"^# (\S+)\n((?:/.*\n)+)", read(DROP_IN), re.MULTILINE):
        for (path, client), options in parse_table(lines).items():
            volume = next((each[len("mountpoint=") :] for each in options if each.startswith("mountpoint=")), "/")
            yield {"share": share, "path": path, "clients": {client: options}}, volume
