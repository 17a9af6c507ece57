"""What a twin needs of this machine, checked before any image is built."""

import getpass
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from mountwright.locations import cache
from mountwright.twin import machines
from mountwright.twin.architectures import NATIVE, is_foreign
from mountwright.twin.blueprint import Blueprint
from mountwright.twin.tools import TwinError, lacking_programs

_FREE_GIB = 4  # one image while it is being built, or the disks that a few guests write
_CONTAINER_MIB = 100


def check(blueprint: Blueprint) -> None:
    """Raises with every cause at once, each with its fix."""
    has_containers = not blueprint.machines or any(switch.os == "community" for switch in blueprint.switches)
    causes = [
        *_programs(blueprint, has_containers),
        *_architectures(blueprint),
        *(_without_root(has_containers) if os.geteuid() else ()),
        *_room(blueprint),
    ]
    if causes:
        raise TwinError("\n".join(causes))


def _programs(blueprint: Blueprint, has_containers: bool) -> Iterator[str]:
    programs = ["ssh", *(["podman", "runc"] if has_containers else [])]
    for guest in blueprint.guests:
        if blueprint.machines:
            programs += machines.programs_for(guest)
        elif guest.wires:
            programs += ["ip", "nsenter"]
    if os.geteuid():
        programs.append("newuidmap")
    if lack := lacking_programs(dict.fromkeys(programs)):
        yield lack


def _architectures(blueprint: Blueprint) -> Iterator[str]:
    for image in sorted({guest.image for guest in blueprint.guests if is_foreign(guest.image)}):
        if not blueprint.machines:
            yield f"Containers run only this machine's own architecture, {NATIVE}, and not {image}. Add --machines."


def _without_root(has_containers: bool) -> Iterator[str]:
    user = getpass.getuser()
    if has_containers and not Path("/sys/fs/cgroup/cgroup.controllers").exists():
        yield (
            "This machine has cgroups v1, where Podman cannot start systemd in a container without root. "
            "Rehearse as root, or with --machines if the lab has no community SONiC switch, "
            "or boot this machine with systemd.unified_cgroup_hierarchy=1."
        )
    if not all(_has_range(Path(name), user) for name in ("/etc/subuid", "/etc/subgid")):
        yield (
            f"{user} has no subordinate IDs, which the files of an image need for their owners. "
            f"Run: sudo usermod --add-subuids 200000-265535 --add-subgids 200000-265535 {user}"
        )


def _has_range(path: Path, user: str) -> bool:
    owners = {line.partition(":")[0] for line in path.read_text().splitlines()} if path.exists() else set()
    return bool(owners & {user, str(os.geteuid())})


def _room(blueprint: Blueprint) -> Iterator[str]:
    cache().mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(cache()).free / 2**30) < _FREE_GIB:
        yield (
            f"A twin needs {_FREE_GIB} GiB in {cache()}, which has {free:.1f} GiB free. "
            "Make room there, or name another folder in XDG_CACHE_HOME."
        )
    needed = sum(
        guest.memory_mib + machines.code_cache_mib(guest) if blueprint.machines else _CONTAINER_MIB
        for guest in blueprint.guests
    )
    found = re.search(r"^MemAvailable:\s+(\d+) kB", Path("/proc/meminfo").read_text(), re.MULTILINE)
    if found and (available := int(found[1]) // 1024) < needed:
        yield (
            f"The twin's {len(blueprint.guests)} guests need {needed} MiB of memory, and {available} MiB are free. "
            "Close other programs, or rehearse on a larger machine."
        )
