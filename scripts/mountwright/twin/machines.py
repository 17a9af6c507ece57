"""Guests as QEMU virtual machines."""

import os
import platform
import re
import socket
import uuid
from pathlib import Path

from mountwright.twin import processes
from mountwright.twin.access import setup_script
from mountwright.twin.blueprint import DISK_MIB, Guest
from mountwright.twin.ethernet import socket_name
from mountwright.twin.images import machine_image
from mountwright.twin.tools import QEMU, require, run

_MANAGEMENT_MAC = "52:54:00:76:00:01"
_ARM = platform.machine() == "aarch64"
_BOARD = "virt" if _ARM else "q35,sata=off,smbus=off,i8042=off"
# These defences, self-tests, drivers and chores cost much under emulation, and do nothing for a twin.
_SHORTCUTS = (
    "mitigations=off init_on_alloc=0 norandmaps cryptomgr.notests"
    " modprobe.blacklist=drm,efi_pstore,kvm_amd,lpc_ich,pcspkr,powernow_k8,vsock"
    " systemd.mask=e2scrub_reap.service systemd.mask=ldconfig.service"
    " systemd.mask=systemd-journal-catalog-update.service"
)
_CRASH = re.compile(r"(?:kernel BUG at|Oops:|Kernel panic) .*")


def kvm_works() -> bool:
    """Some sandboxes have /dev/kvm over a processor that cannot virtualise."""
    capable = _ARM or re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    return bool(capable) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def create(folder: Path, guest: Guest) -> str:
    """Start the guest with blank disks. Returns the line of SSH configuration that leads to it."""
    require([QEMU, "qemu-img"])
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / f"{guest.name}.port").write_text(str(port))
    install(folder, guest)
    return f"HostName 127.0.0.1\n  Port {port}\n  ProxyCommand none"


def install(folder: Path, guest: Guest) -> None:
    """Give the guest a new system disk and start it. Its other disks stay as they are."""
    processes.stop(folder, f"guest-{guest.name}")
    image = machine_image(guest.image, print, guest.beegfs_packages, guest.installed)
    run(["qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", image / "disk", folder / f"{guest.name}.qcow2"])
    (folder / f"{guest.name}.sh").write_text(setup_script(folder, guest, _MANAGEMENT_MAC))
    switch_on(folder, guest)


def switch_on(folder: Path, guest: Guest, kernel_options: str = "") -> None:
    for disk in (folder / f"{serial}.disk" for serial in guest.disks):
        if not disk.exists():
            with disk.open("wb") as blank:
                blank.truncate(DISK_MIB * 2**20)
    image = machine_image(guest.image, print, guest.beegfs_packages, guest.installed)
    port = (folder / f"{guest.name}.port").read_text()
    processes.start(folder, f"guest-{guest.name}", _command(guest, image, port, kernel_options))


def kernel_crashes(folder: Path) -> list[str]:
    """Read from the guests' consoles. After an oops a guest may run on without one driver, and look like a bad lab."""
    return [
        f"The kernel of {console.stem.removeprefix('guest-')} crashed in the twin: {found[0].strip()}"
        for console in sorted(folder.glob("guest-*.log"))
        if (found := _CRASH.search(console.read_text(errors="replace")))
    ]


def _command(guest: Guest, image: Path, port: str, kernel_options: str) -> list[str]:
    processor = ["-accel", "kvm", "-cpu", "host"] if kvm_works() else ["-accel", "tcg,tb-size=256"]
    if _ARM and not kvm_works():
        processor += ["-cpu", "cortex-a72"]
    console = "ttyAMA0" if _ARM else "ttyS0"
    words = [
        *(QEMU, "-nodefaults", "-display", "none", "-serial", "stdio", "-machine", _BOARD),
        *(*processor, "-m", str(guest.memory_mib), "-kernel", str(image / "kernel"), "-initrd", str(image / "initrd")),
        *("-append", f"root=/dev/vda rw console={console} quiet net.ifnames=0 {_SHORTCUTS} {kernel_options}"),
        # BeeGFS's servers do not register without one.
        *("-uuid", str(uuid.uuid5(uuid.NAMESPACE_DNS, guest.name))),
        *("-fw_cfg", f"name=opt/mountwright/setup,file={guest.name}.sh", "-device", "virtio-rng-pci"),
        *("-drive", f"file={guest.name}.qcow2,if=virtio,cache=unsafe"),
        # restrict=on: the guest can reach nothing, not even this machine.
        *("-netdev", f"user,id=management,restrict=on,ipv6=off,net=169.254.77.0/24,hostfwd=tcp:127.0.0.1:{port}-:22"),
        *("-device", f"virtio-net-pci,netdev=management,mac={_MANAGEMENT_MAC},romfile="),
    ]
    for index, nic in enumerate(guest.nics):
        words += ["-netdev", f"stream,id=nic{index},server=off,addr.type=unix,addr.path={socket_name(nic)}"]
        words += ["-device", f"virtio-net-pci,netdev=nic{index},mac={nic.mac},romfile="]
    for serial in guest.disks:
        words += ["-drive", f"file={serial}.disk,if=none,id={serial},format=raw,cache=unsafe"]
        words += ["-device", f"nvme,drive={serial},serial={serial}"]
    return words
