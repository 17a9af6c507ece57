"""LNet, Lustre's network, on the storage link alone. Left to itself it takes the first interface, whichever that is."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, installed, wait_until
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles, read
from ...core.plan.lustre import LustreHost
from ...core.run import Run
from ...core.verdicts import Verdict
from ...core.wording import for_some
from ...host import automounts, firewall, kernel_modules, systemd
from ...host.mount_table import Mount, mounts
from ...host.mount_users import other_mounts_of
from ...host.unit_names import unit_name
from ...net import network, rdma
from .installation import LNET_UNIT, is_installed

PORT = 988
CONNECT_SECONDS = 15
"""A mount returns before it has reached its object targets, which look absent until then."""
OPTIONS = Path("/etc/modprobe.d/mountwright-lnet.conf")
_TARGET = "multi-user.target"
_RULES = "mountwright lustre"
_START_SECONDS = 660


class Files(TypedDict):
    unit: str
    options: str
    """The module's, for a mount by hand that comes before the unit."""


def _files(run: Run) -> OwnedFiles:
    return OwnedFiles(run, "lustre")


def _planned(host: LustreHost) -> list[str]:
    return sorted(f"{host['address']}@{net} on {host['device']}" for net in host["nets"])


def _interfaces() -> list[tuple[str, str, str]]:
    """The NID, state and device of each. The loopback has no device, and is left out."""
    if not Path("/sys/module/lnet").exists() or not installed("lnetctl"):
        return []
    shown = execute("lnetctl", "net", "show", check=False).text.replace('"', "")
    return sorted(re.findall(r"nid: (\S+)\s+status: (\w+)\s+interfaces:\s+0: (\S+)", shown))


def _live() -> list[str]:
    return [f"{nid} on {device}" for nid, _, device in _interfaces()]


def live_nids() -> list[str]:
    return [nid for nid, _, _ in _interfaces()]


def _transport(nets: list[str]) -> str:
    """Empty on a host that has both."""
    used = {"rdma" if net.startswith("o2ib") else "tcp" for net in nets}
    return used.pop() if len(used) == 1 else ""


def configured_transport() -> str:
    return _transport(re.findall(r'[",](\w+)\(', read(OPTIONS)))


def live_transport() -> str | None:
    return _transport([nid.partition("@")[2] for nid in live_nids()]) or None


def answers(nid: str) -> bool:
    """The exit code does not always tell."""
    said = execute("lctl", "ping", nid, "20", check=False).text
    return "failed" not in said and bool(re.search(r"^\S*@(?!lo)\w+$", said, re.MULTILINE))


def lustre_mounts() -> list[Mount]:
    """Of clients and of targets."""
    return [each for each in mounts() if each.kind in ("lustre", "lustre_tgt")]


def converge(run: Run, host: LustreHost, subnet: str, files: Files, staged: bool) -> None:
    owned, texts = _files(run), {OPTIONS: files["options"], systemd.UNITS / LNET_UNIT: files["unit"]}
    for path in texts:
        owned.require_free(path)
    _refuse_other_settings()
    live, planned = [] if staged else _live(), _planned(host)
    if not staged and live != planned and not run.check_mode:
        _require_rdma(host)
    if live and live != planned:
        _unmount_idle(run, f"to move LNet from {', '.join(live)} to {', '.join(planned)}")
    written = [owned.write(path, text) for path, text in texts.items()]
    if any(written) or systemd.has_missed_changes([LNET_UNIT]):
        systemd.reload(run)
    systemd.enable(run, LNET_UNIT, _TARGET)
    if staged:
        return
    firewall.keep_if_active(run, [subnet], [(PORT, "tcp"), *([firewall.SOFT_ROCE] if host["rdma"] else [])], _RULES)
    if live != planned or not systemd.active([LNET_UNIT]):
        run.do(f"bring LNet up as {', '.join(planned)}", partial(_start, host))


def _refuse_other_settings() -> None:
    others = [
        str(path)
        for path in sorted(Path("/etc/modprobe.d").glob("*.conf"))
        if path != OPTIONS and re.search(r"^\s*options\s+lnet\b.*\b(networks|ip2nets)=", read(path), re.MULTILINE)
    ]
    if re.search(r"^\s*(net|ip2nets):", read("/etc/lnet.conf"), re.MULTILINE) and systemd.is_enabled("lnet.service"):
        others.append("/etc/lnet.conf")
    raise_all(f"{path} also chooses LNet's interfaces. Take that out of it, and run again." for path in others)


def _require_rdma(host: LustreHost) -> None:
    """LNet has no fallback to TCP."""
    if not host["rdma"]:
        return
    if missing := rdma.no_device(host["address"], own=True):
        raise Fault(f"LNet cannot use RDMA. Missing {missing}")
    if not kernel_modules.modinfo("filename", "ko2iblnd"):
        raise Fault("LNet cannot use RDMA, since Lustre's modules were built without ko2iblnd. Supply others.")


def _unmount_idle(run: Run, purpose: str) -> None:
    """Our own shares, which come back at their next use. Anything else on LNet stands in the way."""
    ours, found = OwnedFiles(run, "lustre_client"), lustre_mounts()
    others = [each.path for each in found if not ours.owns(systemd.UNITS / unit_name(each.path, "mount"))]
    others = others or [user for each in found for user in other_mounts_of(each.source, each.path)]
    if others:
        raise Fault(f"{for_some(f'All of Lustre must be unmounted {purpose}, also', others)}. It is never forced.")
    automounts.unmount(run, [each.path for each in found], purpose)


def _stop() -> bool:
    """Whether LNet is down. Lustre's modules hold it while they are loaded, and the kernel unloads none in use."""
    execute("systemctl", "stop", LNET_UNIT, check=False)

    def unload() -> bool:
        execute("lustre_rmmod", seconds=300, check=False)
        return not _live()

    # The kernel is still clearing up for a moment after an unmount.
    return not _live() or wait_until(unload, 30, pause=3)


def _start(host: LustreHost) -> None:
    if _live() != _planned(host) and not lustre_mounts() and not _stop():
        raise Fault("LNet is still in use, perhaps by a container, so it keeps its address. End that, and run again.")
    try:
        systemd.start(LNET_UNIT, seconds=_START_SECONDS)
    except Fault as fault:
        said = systemd.last_words(LNET_UNIT, 8) or str(fault)
        if "Key was rejected" in said:
            said += "\nSecure Boot rejects modules that are not signed. See Packages in docs/lustre.md."
        raise Fault(f"LNet did not come up on {host['device']}. See also `journalctl -k`.\n{said}") from None
    status, detail = check(host)
    if status == "fault":
        raise Fault(detail)


def remove(run: Run, staged: bool) -> None:
    if not is_installed():
        return
    if not staged:
        leaving = {change.removeprefix("unmount ") for change in run.changes}  # check mode has only named them
        if left := [each.path for each in lustre_mounts() if each.path not in leaving]:
            run.warn(f"{for_some('LNet stays as it is, for', left)}.")
            return
        run.do("take LNet down", _stop)
        if not run.check_mode and _live():
            run.warn("LNet is still in use, perhaps by a container, so it stays up until the next boot.")
        firewall.keep_if_active(run, [], [], _RULES)
    systemd.disable(run, LNET_UNIT, _TARGET)
    for path in (OPTIONS, systemd.UNITS / LNET_UNIT):
        _files(run).remove(path)
    systemd.reload(run)


def why_no_way(host: LustreHost, nids: list[str]) -> str | None:
    """To a server that has these addresses, of which one is enough."""
    usable = [nid for nid in nids if nid.partition("@")[2] in host["nets"]]
    devices = {nid: network.device_towards(nid.partition("@")[0]) for nid in usable}
    if not (on_link := [nid for nid in usable if devices[nid] in (host["device"], "lo")]):
        way = f"is reached through {devices[usable[0]]}" if devices[usable[0]] else "has no route"
        return f"{usable[0]} {way}, and Lustre uses {host['device']} alone. Add a route on that link."
    if not any(map(answers, on_link)):
        return f"Lustre at {', '.join(on_link)} does not answer. Check the server, its firewall, and the VLAN."
    return None


def check(host: LustreHost) -> Verdict:
    live, planned = _live(), _planned(host)
    if not live:
        return "fault", f"LNet is down. See `journalctl -u {LNET_UNIT}`, or run site.yml."
    if live != planned:
        return "fault", f"LNet is up as {', '.join(live)}, and not as {', '.join(planned)} alone. Run site.yml."
    if down := [nid for nid, state, _ in _interfaces() if state != "up"]:
        return "fault", f"LNet has {', '.join(down)} as down. Check the link {host['device']}."
    systemd.require_running(LNET_UNIT)
    return "ok", ", ".join(live)
