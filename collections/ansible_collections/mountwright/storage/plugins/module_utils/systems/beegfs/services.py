"""The management, metadata and storage services. Each stops before its files change, so a cut run loses no restart."""

from __future__ import annotations

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, wait_until
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles
from ...core.plan.beegfs import BeegfsCluster, BeegfsNode
from ...core.run import Run
from ...host import firewall, systemd
from ...host.mount_table import mounted_at
from ...net import rdma
from . import configs, credentials, database, first_start, targets, tool
from .places import CONFIGS, DATABASE, GRPC_PORT, MANAGEMENT_PORT, PROGRAMS, nodes_on

MANAGEMENT = "beegfs-mgmtd.service"
COPIES = "mountwright-beegfs-copy"
COPY_SCRIPT = CONFIGS / "copy_database.py"
_START_SECONDS = 400


class ManagementFiles(TypedDict):
    config: str
    drop_in: str
    script: str
    """It copies the database, as `service` and `timer` say."""
    service: str
    timer: str


class NodeFiles(TypedDict):
    config: str
    drop_in: str


class NodeWithFiles(BeegfsNode):
    files: NodeFiles


def _drop_in(unit: str) -> Path:
    return systemd.UNITS / f"{unit}.d/mountwright.conf"


def _stop(run: Run, units: list[str]) -> list[str]:
    """Returns those that ran. In check mode they still do."""
    running = sorted(systemd.active(units))
    for unit in running:
        run.command(f"stop {unit} for its new settings", "systemctl", "stop", unit, seconds=300)
    return running


def _write(run: Run, texts: dict[Path, str]) -> None:
    written = [OwnedFiles(run, "beegfs_server").write(path, text) for path, text in texts.items()]
    if any(written):
        systemd.reload(run)


def _start(run: Run, unit: str, stopped: list[str], staged: bool) -> None:
    # One change, since check mode cannot know which units a package will enable.
    def enable_and_start() -> None:
        if not systemd.is_enabled(unit):
            execute("systemctl", "enable", unit)
        systemd.start(unit, seconds=_START_SECONDS, verb="restart")

    if not staged and (unit in stopped or not systemd.active([unit])):
        systemd.reload(run)
        run.do(f"enable and start {unit}", enable_and_start)
    elif not systemd.is_enabled(unit):
        run.command(f"enable {unit}", "systemctl", "enable", unit)


def _await_management(cluster: BeegfsCluster) -> dict[tool.Key, tool.Target]:
    address = cluster["management"]["address"]
    if not wait_until(lambda: rdma.answers_on_tcp(address, GRPC_PORT), 60, pause=2):
        raise Fault(f"The management service at {address} does not answer. See `journalctl -u {MANAGEMENT}` there.")
    return tool.targets(cluster)


def _open_ports(run: Run, cluster: BeegfsCluster, host: str) -> None:
    numbers = [node["port"] for node in nodes_on(cluster, host)]
    if host == cluster["management"]["host"]:
        numbers += [MANAGEMENT_PORT, GRPC_PORT]
    ports = [(number, protocol) for number in numbers for protocol in ("tcp", "udp")]
    if cluster["transport"] == "rdma":
        ports.append(firewall.SOFT_ROCE)
    firewall.keep_if_active(run, [cluster["subnet"]], ports, "mountwright beegfs")


def management(run: Run, cluster: BeegfsCluster, files: ManagementFiles, sealed: str, staged: bool) -> None:
    host = cluster["management"]["host"]
    secrets = credentials.outdated(run, cluster, host, sealed)
    texts = {CONFIGS / "mgmtd.toml": files["config"], _drop_in(MANAGEMENT): files["drop_in"]}
    is_current = configs.are_current(OwnedFiles(run, "beegfs_server"), texts) and not secrets
    stopped = [] if is_current else _stop(run, [MANAGEMENT])
    credentials.write(run, secrets)
    copying = {systemd.UNITS / f"{COPIES}.service": files["service"], systemd.UNITS / f"{COPIES}.timer": files["timer"]}
    _write(run, {**texts, **copying, COPY_SCRIPT: files["script"]})
    if not staged:
        _open_ports(run, cluster, host)
        if not os.path.lexists(DATABASE):
            words = [str(PROGRAMS / "beegfs-mgmtd"), f"--config-file={CONFIGS / 'mgmtd.toml'}", "--init"]
            run.command("make the database of a new file system, if all targets are empty", *words, seconds=300)
    _start(run, MANAGEMENT, stopped, staged)
    _start(run, f"{COPIES}.timer", stopped, staged)
    if not staged and not run.check_mode:
        _await_management(cluster)
        run.result["file_system"] = database.file_system(DATABASE)


def nodes(run: Run, cluster: BeegfsCluster, host: str, own: list[NodeWithFiles], sealed: str, staged: bool) -> None:
    if host != cluster["management"]["host"]:
        credentials.write(run, credentials.outdated(run, cluster, host, sealed))
    known: dict[tool.Key, tool.Target] = {}
    if not staged:
        first_start.mend_after_a_kill(run, own)
        known = tool.targets_if_known(cluster) if run.check_mode else _await_management(cluster)
        _require_fit(run, cluster, own, known)
        _open_ports(run, cluster, host)
    files = OwnedFiles(run, "beegfs_server")
    texts = {f"{node['service']}.service": _texts(cluster, node, staged) for node in own}
    _remove_instances(run, files, kept=list(texts))
    stopped = _stop(run, [unit for unit in texts if not configs.are_current(files, texts[unit])])
    if not staged:
        for node in own:
            targets.initialise(run, node)
    _write(run, {path: text for each in texts.values() for path, text in each.items()})
    for node in own:
        is_new_meta = not staged and node["role"] == "meta" and ("meta", node["id"]) not in known
        with first_start.without_sync(run, cluster, node, _START_SECONDS) if is_new_meta else nullcontext():
            _start(run, f"{node['service']}.service", stopped, staged)
    # The real run takes these notes in a later task, which check mode skips.
    if run.check_mode and not staged:
        for node in own:
            targets.take_note(run, node, file_system="")


def _remove_instances(run: Run, files: OwnedFiles, kept: list[str]) -> None:
    """A host's lowest metadata target has the plain service, so another's name can change."""
    for drop_in in files.within(systemd.UNITS, "beegfs-meta@*.service.d/mountwright.conf"):
        if (unit := drop_in.parent.stem) not in kept:
            _stop(run, [unit])
            run.command(f"disable {unit}", "systemctl", "disable", unit)
            files.remove(drop_in)


def _require_fit(
    run: Run, cluster: BeegfsCluster, own: list[NodeWithFiles], known: dict[tool.Key, tool.Target]
) -> None:
    unseen = [target["path"] for node in own for target in node["targets"] if not mounted_at(target["path"])]
    raise_all(objection for node in own for objection in targets.against_registry(node, known, unseen))
    planned = {(node["role"], node["id"]) for node in cluster["nodes"]}
    raise_all(
        f"This host has {target}, which the inventory lacks, so its files would lose their names. Put it back."
        for key, target in known.items()
        if target.role == "meta" and key not in planned and (CONFIGS / f"meta-{target.id}.conf").exists()
    )
    if (
        cluster["transport"] == "rdma"
        and not run.check_mode
        and (missing := rdma.no_device(own[0]["address"], own=True))
    ):
        if not cluster["fallback"]:
            raise Fault(f"BeeGFS cannot serve over RDMA. Missing {missing}")
        run.warn(f"BeeGFS serves over TCP, as `fallback` allows. Missing {missing}")


def _texts(cluster: BeegfsCluster, node: NodeWithFiles, staged: bool) -> dict[Path, str]:
    ours = f"{node['files']['config']}storeFsUUID = {'' if staged else targets.filesystem_uuids(node)}\n"
    return {
        CONFIGS / f"{node['role']}-{node['id']}.conf": configs.config_for(node["role"], ours),
        CONFIGS / "server-networks": f"{cluster['subnet']}\n",
        _drop_in(f"{node['service']}.service"): node["files"]["drop_in"],
    }
