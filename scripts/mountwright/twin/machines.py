"""Guests as QEMU virtual machines."""

import os
import re
import socket
import time
import uuid
from pathlib import Path

from mountwright.twin import processes
from mountwright.twin.access import setup_script
from mountwright.twin.architectures import BOARDS, NATIVE, X86_64_V2, board_of, is_foreign
from mountwright.twin.blueprint import Guest
from mountwright.twin.ethernet import socket_name
from mountwright.twin.images import machine_image
from mountwright.twin.tools import TwinError, require, run

_MANAGEMENT_MAC = "52:54:00:76:00:01"
_TPM_SECONDS = 30
_LARGEST_CODE_CACHE_MIB = 1536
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
    capable = NATIVE == "arm64" or re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    return bool(capable) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def code_cache_mib(guest: Guest) -> int:
    """Room for the code that an emulator has translated, all of which it throws away when the room is full.

    A desktop fills 320 MiB in one run, and a server of Ceph over 1 GiB. None is needed with KVM.
    """
    return min(guest.memory_mib, _LARGEST_CODE_CACHE_MIB) if is_foreign(guest.image) or not kvm_works() else 0


def programs_for(guest: Guest) -> list[str]:
    return [board_of(guest.image).qemu, "qemu-img", *(["swtpm"] if guest.tpm else [])]


def create(folder: Path, guest: Guest) -> str:
    """Start the guest with blank disks. Returns the line of SSH configuration that leads to it."""
    require(programs_for(guest))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / f"{guest.name}.port").write_text(str(port))
    install(folder, guest)
    return f"HostName 127.0.0.1\n  Port {port}\n  ProxyCommand none"


def install(folder: Path, guest: Guest) -> None:
    """Give the guest a new system disk and start it. Its other disks stay as they are."""
    processes.stop(folder, f"guest-{guest.name}")
    image = machine_image(guest.image, print, guest.additions, guest.installed)
    disk, size = folder / f"{guest.name}.qcow2", [f"{guest.system_disk_mib}M"] if guest.system_disk_mib else []
    run(["qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", image / "disk", disk, *size])
    (folder / f"{guest.name}.sh").write_text(setup_script(folder, guest, _MANAGEMENT_MAC))
    switch_on(folder, guest)


def switch_on(folder: Path, guest: Guest, kernel_options: str = "") -> None:
    for disk in (folder / f"{serial}.disk" for serial in guest.disks):
        if not disk.exists():
            with disk.open("wb") as blank:
                blank.truncate(guest.disk_mib * 2**20)
    image = machine_image(guest.image, print, guest.additions, guest.installed)
    port = (folder / f"{guest.name}.port").read_text()
    if guest.tpm:
        _start_tpm(folder, guest.name)
    processes.start(folder, f"guest-{guest.name}", _command(guest, image, port, kernel_options))


def tpm_folder(folder: Path, name: str) -> Path:
    """The chip's state, which outlasts a reinstall."""
    return folder / f"{name}.tpm"


def _start_tpm(folder: Path, name: str) -> None:
    processes.stop(folder, f"tpm-{name}")
    state = tpm_folder(folder, name)
    state.mkdir(exist_ok=True)
    (state / "socket").unlink(missing_ok=True)
    # Relative, since a socket's path has room for only 108 bytes.
    options = [f"--tpmstate=dir={state.name}", f"--ctrl=type=unixio,path={state.name}/socket"]
    processes.start(folder, f"tpm-{name}", ["swtpm", "socket", "--tpm2", *options])
    deadline = time.monotonic() + _TPM_SECONDS
    while not (state / "socket").exists():
        if time.monotonic() > deadline:
            raise TwinError(f"The TPM of {name} did not start.\n{(folder / f'tpm-{name}.log').read_text()}")
        time.sleep(0.1)


def kernel_crashes(folder: Path) -> list[str]:
    """Read from the guests' consoles. After an oops a guest may run on without one driver, and look like a bad lab."""
    return [
        f"The kernel of {console.stem.removeprefix('guest-')} crashed in the twin: {found[0].strip()}"
        for console in sorted(folder.glob("guest-*.log"))
        if (found := _CRASH.search(console.read_text(errors="replace")))
    ]


def _command(guest: Guest, image: Path, port: str, kernel_options: str) -> list[str]:
    board = board_of(guest.image)
    if not (code_cache := code_cache_mib(guest)):
        processor = ["-accel", "kvm", "-cpu", "host"]
    else:
        model = X86_64_V2 if guest.needs_x86_64_v2 and board is BOARDS["amd64"] else board.emulated_processor
        processor = ["-accel", f"tcg,tb-size={code_cache}", "-cpu", model]
        # On that model, QEMU 7.2 has left garbage in the flags after this instruction, and the kernel panicked.
        kernel_options += " clearcpuid=cx16" if model == X86_64_V2 else ""
    words = [
        *(board.qemu, "-nodefaults", "-display", "none", "-serial", "stdio", "-machine", board.machine),
        *(*processor, "-smp", str(guest.processors), "-m", str(guest.memory_mib)),
        *("-kernel", str(image / "kernel"), "-initrd", str(image / "initrd")),
        *("-append", f"root=/dev/vda rw console={board.console} quiet net.ifnames=0 {_SHORTCUTS} {kernel_options}"),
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
    if guest.tpm:
        words += ["-chardev", f"socket,id=tpm,path={tpm_folder(Path(), guest.name)}/socket"]
        words += ["-tpmdev", "emulator,id=tpm0,chardev=tpm", "-device", f"{board.tpm},tpmdev=tpm0"]
    return words
