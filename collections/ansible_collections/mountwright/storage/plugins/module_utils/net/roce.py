"""Lossless RoCE on a host's NICs. A unit sets it whenever the NIC appears, and undoes it when it is stopped."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from ..core.commands import execute
from ..core.faults import Fault, raise_all
from ..core.files import OwnedFiles, read
from ..core.plan.links import RoceNic
from ..core.run import Run
from ..core.verdicts import Verdict
from ..host import packages as apt
from ..host import systemd
from ..host.unit_names import nic_device, roce_service
from . import rdma

_SCRIPTS = Path("/etc/mountwright/roce")
_CONNECTION_DEFAULTS = Path("/sys/kernel/config/rdma_cm")


class _Files(TypedDict):
    script: str
    unit: str


class NicWithFiles(RoceNic):
    files: _Files


def _dcb(kind: str, interface: str, key: str) -> list[Any]:
    shown = execute("dcb", "-j", "-N", kind, "show", "dev", interface, key, check=False)
    if shown.code:
        raise Fault(
            f"{interface} cannot do lossless RoCE: its driver has no data centre bridging ({shown.complaint}). "
            "Use another NIC, or remove `roce` from the switch."
        )
    return list(json.loads(shown.text).get(key.replace("-", "_"), ()))


def _traffic_classes(interface: str) -> list[str]:
    """By priority. Empty for a NIC without ETS."""
    return re.findall(r"\d:(\d)", execute("dcb", "ets", "show", "dev", interface, "prio-tc", check=False).text)


def _firmware_is_in_charge(interface: str) -> bool:
    modes = execute("dcb", "dcbx", "show", "dev", interface, check=False)
    return not modes.code and "host" not in modes.text.split()


def _is_broadcom(interface: str) -> bool:
    return Path(f"/sys/class/net/{interface}/device/driver").resolve().name == "bnxt_en"


def _has_carrier(interface: str) -> bool:
    try:
        return read(f"/sys/class/net/{interface}/carrier").strip() == "1"
    except OSError:  # while it is down
        return False


def _agent_advice(interface: str) -> str:
    return (
        f"The LLDP agent in the firmware of {interface} controls its QoS. Turn LLDP and DCBX off in the NIC's "
        "settings, in the host's UEFI setup or with its maker's tool, and reboot."
    )


def _differences(nic: RoceNic) -> list[str]:
    interface, wrong = nic["interface"], []
    paused = [priority for priority, is_on in enumerate(_dcb("pfc", interface, "prio-pfc")) if is_on]
    if paused != [nic["priority"]]:
        wrong.append(f"PFC is on for priorities {paused}, not {nic['priority']}")
    if (classes := _traffic_classes(interface)) and classes.count(classes[nic["priority"]]) > 1:
        wrong.append(f"priority {nic['priority']} has no traffic class of its own")
    pairs = _dcb("app", interface, "dscp-prio")
    for dscp, priority in ((nic["dscp"], nic["priority"]), (nic["notice_dscp"], nic["notice_priority"])):
        if [to for code, to in pairs if code == dscp] != [priority]:
            wrong.append(f"DSCP {dscp} does not map to priority {priority}")
    for device in rdma.devices_of(interface):
        if read(_CONNECTION_DEFAULTS / device / "ports/1/default_roce_tos").strip() != str(nic["tos"]):
            wrong.append(f"{device} does not mark new connections with ToS {nic['tos']}")
    return wrong


def check(nic: RoceNic) -> Verdict:
    if wrong := _differences(nic):
        interface = nic["interface"]
        fix = f"Run site.yml. If that fails or does not last: {_agent_advice(interface)}"
        return "fault", f"{'; '.join(wrong)}. {fix if _firmware_is_in_charge(interface) else 'Run site.yml.'}"
    if not systemd.is_enabled(unit := roce_service(nic["interface"])):
        return "fault", f"{unit} is not enabled, so a reboot would lose it. Run site.yml."
    return "ok", f"DSCP {nic['dscp']} in priority {nic['priority']}, with PFC"


def is_set_up() -> bool:
    return any(_SCRIPTS.glob("*.sh"))


def converge(run: Run, nics: list[NicWithFiles], staged: bool, packages: Sequence[str] = ()) -> None:
    if nics:
        apt.converge(run, packages, start_services=False)
    files, wanted = OwnedFiles(run, "roce"), {nic["interface"]: nic for nic in nics}
    # Read first, so that a NIC that cannot do it is refused before anything is written.
    stale = {name for name, nic in wanted.items() if not staged and _differences(nic)}
    # Other drivers can take the settings over from their firmware.
    raise_all(_agent_advice(name) for name in sorted(stale) if _is_broadcom(name) and _firmware_is_in_charge(name))
    edited = False
    for script in files.within(_SCRIPTS, "*.sh"):
        if script.stem not in wanted:
            edited |= _withdraw(run, files, script, staged)
    for name, nic in wanted.items():
        unit = roce_service(name)
        written = [
            files.write(_SCRIPTS / f"{name}.sh", nic["files"]["script"]),
            files.write(systemd.UNITS / unit, nic["files"]["unit"]),
            systemd.enable(run, unit, nic_device(name)),
        ]
        edited |= any(written)
        if not staged and not systemd.active([unit]):
            stale.add(name)
    if edited and not staged:
        systemd.reload(run)
    for name in sorted(stale):
        run.do(f"make {name} lossless", partial(_make_lossless, wanted[name]))
    if stale and "proto=rdma" in read("/proc/self/mounts"):
        run.warn("RDMA mounts that are in place keep their old marking until they are mounted anew.")


def _make_lossless(nic: RoceNic) -> None:
    interface, had_carrier = nic["interface"], _has_carrier(nic["interface"])
    try:
        # A reload sets the values without first undoing them. The unit also waits for the link.
        systemd.start(roce_service(interface), verb="reload-or-restart")
        raise_all(f"On {interface}, {wrong}." for wrong in _differences(nic))
    except Fault as fault:
        if _firmware_is_in_charge(interface):
            raise Fault(f"{fault}\n{_agent_advice(interface)}") from None
        raise
    if had_carrier and not _has_carrier(interface):
        raise Fault(f"{interface} restarted its link to apply PFC, and has no carrier since. Check its switch port.")


def _withdraw(run: Run, files: OwnedFiles, script: Path, staged: bool) -> bool:
    unit = roce_service(script.stem)
    if not staged and systemd.active([unit]):
        run.command(f"make {script.stem} lossy again", "systemctl", "stop", "--", unit)
    systemd.disable(run, unit, nic_device(script.stem))
    files.remove(systemd.UNITS / unit)
    return files.remove(script)
