"""Recognise a GB10 desktop of any maker, and explain its known traps. Only files are read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.files import read
from ..core.verdicts import Status
from . import netplan

if TYPE_CHECKING:  # it brings every type of the plan, which a batch would load for this alone
    from ..core.plan.hosts import HostPlan

_GPU = ("0x10de", "0x2e12")  # product names differ by maker; this does not
NETDEV = re.compile(r"en(P2)?p1s0f([01])np[01]")
_NVIDIA_FILES = ("40-cx7.yaml", "99-nvidia-sync-cluster.yaml")
_BAD_KERNELS = ("7.0.0-1019-",)
_ROOT = Path("/")

Finding = tuple[str, Status, str]
"""Its subject, its status, and what to say."""


def is_gb10(root: Path = _ROOT) -> bool:
    devices = root.glob("sys/bus/pci/devices/*")
    return any((read(each / "vendor").strip(), read(each / "device").strip()) == _GPU for each in devices)


def why_absent(root: Path = _ROOT) -> str:
    if not (root / "etc/nvidia/cx7-hotplug-enabled").exists() or any(root.glob("sys/class/net/enp1s0f*np*")):
        return ""
    return (
        "A GB10 powers its ConnectX-7 down while no cable is in, and it then vanishes from the system. Plug the cable "
        "in and reboot; or, for about 18 W, keep it on by renaming /etc/nvidia/cx7-hotplug-enabled and rebooting."
    )


def findings(interfaces: dict[str, int | None], uses_rdma: bool, root: Path = _ROOT) -> list[Finding]:
    """`interfaces` are the planned NICs, each with its planned speed in Mb/s if there is one."""
    if not is_gb10(root):
        return []
    found = [*_ports(interfaces, root), *_netplan_files(interfaces, root), *_software(uses_rdma, root)]
    product = " ".join(read(root / "sys/class/dmi/id/product_name").split()) or "GB10"
    return found or [("traps", "ok", f"{product}, with none of the known traps")]


def other_half(interface: str) -> str:
    return interface.replace("enP2", "en") if "P2" in interface else interface.replace("en", "enP2", 1)


def _ports(interfaces: dict[str, int | None], root: Path) -> Iterator[Finding]:
    for name, speed in interfaces.items():
        if not (root / "sys/class/net" / name).exists():
            lookalike = [each.name for each in root.glob("sys/class/net/*") if each.name.lower() == name.lower()]
            if reason := f"It is spelt {lookalike[0]}; the capital P matters." if lookalike else why_absent(root):
                yield name, "fault", reason
        elif not (parts := NETDEV.fullmatch(name)):
            continue
        elif parts[2] == "1":
            yield (
                name,
                "warning",
                "This is the second port, which is meant for clustering. The first is nearer the RJ45.",
            )
        elif (speed or 0) > 100_000 and other_half(name) not in interfaces:
            yield (
                name,
                "warning",
                f"One port shows as two netdevs, {name} and {other_half(name)}, and each carries about 100G. "
                "To use both, add `other_half: NETWORK` to this link, with a second network that the server is on.",
            )


def _netplan_files(interfaces: dict[str, int | None], root: Path) -> Iterator[Finding]:
    for path in (root / "etc/netplan" / name for name in _NVIDIA_FILES):
        configured = netplan.stanzas_unless_corrupt(path)
        for name in interfaces:
            if name in configured:
                fix = "Keep only the second port, enp1s0f1np1 and enP2p1s0f1np1, in it."
                yield path.name, "fault", f"NVIDIA's clustering set-up has taken the storage port {name}. {fix}"
            elif other_half(name) in configured:
                what = f"{other_half(name)}, the other netdev of the storage port, so its traffic shares that cable"
                yield path.name, "warning", f"NVIDIA's clustering set-up uses {what}. Use the second port for it."
    for path in root.glob(f"etc/netplan/{netplan.OWN_FILE.name}.sync-disabled-*"):
        if not path.with_name(netplan.OWN_FILE.name).exists():
            yield (
                path.name,
                "fault",
                "NVIDIA Sync has disabled Mountwright's netplan file. Run site.yml to write it again.",
            )


def _software(uses_rdma: bool, root: Path) -> Iterator[Finding]:
    kernel = read(root / "proc/sys/kernel/osrelease").strip()
    added = {path.name.partition(".")[0] for path in root.glob(f"lib/modules/{kernel}/updates/**/*.ko*")}
    if uses_rdma and "ib_core" in added and "rpcrdma" not in added:
        reason = "NVIDIA's OFED has replaced the RDMA drivers, and the kernel's NFS module does not fit them."
        yield "OFED", "fault", f"{reason} Install mlnx-nfsrdma-dkms, remove OFED, or use `transport: tcp`."
    if kernel.startswith(_BAD_KERNELS) and "kho=off" not in read(root / "proc/cmdline").split():
        reason = f"On {kernel}, programs cannot register RDMA memory when the GPU is short of it; NFS may be spared."
        yield "kernel", "warning", f"{reason} Boot with kho=off, or a 6.17 kernel."


def for_plan(plan: HostPlan) -> list[Finding]:
    uses_rdma = any("proto=rdma" in mount["options"] for mount in plan["mounts"])
    return findings(plan["link_speeds"], uses_rdma)
