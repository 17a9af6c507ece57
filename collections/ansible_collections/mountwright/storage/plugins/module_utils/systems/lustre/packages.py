"""Lustre's tools, and its modules for the running kernel and the next. A host keeps the release that it has."""

from __future__ import annotations

import platform
from dataclasses import dataclass, field
from functools import partial

from ...core.commands import execute, installed
from ...core.faults import Fault, raise_all
from ...core.files import read
from ...core.plan.lustre import LustrePackages
from ...core.run import Run
from ...core.verdicts import Verdict
from ...host import kernel_modules, machine
from ...host import packages as apt
from ...host.kernel_modules import Dkms, modinfo, newest_kernel, release_in
from . import offers, repository
from .offers import SERVER_TOOLS, Catalogue, Offer

_CLIENT = Dkms("Lustre", name="lustre-client-modules", module="lustre")
_ZFS = Dkms("ZFS", name="zfs", module="zfs")
_BUILD_SECONDS = 5400
_HOW_TO_UPGRADE = "See Upgrades in docs/lustre.md."


@dataclass
class _Work:
    offers: list[Offer] = field(default_factory=list)
    of_distribution: list[str] = field(default_factory=list)
    builds: list[Dkms] = field(default_factory=list)


def _has_tools(is_server: bool) -> bool:
    return not apt.missing([SERVER_TOOLS]) if is_server else installed("mount.lustre")


def _has_modules(kernel: str, is_server: bool) -> bool:
    return all(modinfo("filename", each, kernel) for each in (("osd_zfs", "zfs") if is_server else ("lustre",)))


def _installed_release() -> str:
    said = execute("lfs", "--version", check=False).text if installed("lfs") else modinfo("version", "lustre")
    return release_in(said)


def converge(
    run: Run, source: LustrePackages, is_server: bool, key: str, files: list[str], uploads: list[str], staged: bool
) -> None:
    """`files` are the names in the folder. A staged host gets only the tools, as its kernel is not yet known."""
    kept = _installed_release()
    if kept and source["version"] not in (None, kept):
        run.warn(f"Lustre stays at {kept} here, since no run changes it to {source['version']}. {_HOW_TO_UPGRADE}")
    work, running = _Work(), platform.release()
    kernels = [] if staged else dict.fromkeys([running, newest_kernel()])
    bare = [kernel for kernel in kernels if not _has_modules(kernel, is_server)]
    if not _has_tools(is_server) or running in bare:
        catalogue = _catalogue(source, is_server, key, files)
        kept = kept or catalogue.release_for(running, source["version"])
        _add_tools(work, catalogue, kept, is_server)
        if running in bare:
            _add_modules(work, catalogue, kept, is_server, source["any_kernel"])
    if later := [kernel for kernel in bare if kernel != running]:
        try:
            _add_for_next_boot(work, _catalogue(source, is_server, key, files), kept, later[0])
        except Fault as fault:
            run.warn(f"After a boot into Linux {later[0]}, this host would have no Lustre. {fault}")
    if is_server and not installed("zpool"):
        work.of_distribution.append("zfsutils-linux")
    if not uploads and (lacking := [each.file for each in work.offers if each.file]):
        run.result["lacks"], run.result["architecture"] = lacking, machine.architecture()
        if not run.check_mode:
            return
    repository.keep(run, source, key)
    _carry_out(run, work, uploads)
    if not staged and not run.check_mode and not _has_modules(running, is_server):
        raise Fault(f"Lustre's packages are installed, and Linux {running} finds no module in them. Reinstall them.")


def _catalogue(source: LustrePackages, is_server: bool, key: str, files: list[str]) -> Catalogue:
    found = repository.offers(source, key) if source["url"] else offers.in_files(files, machine.architecture())
    return Catalogue(source["url"] or source["folder"] or "", found, "server" if is_server else "client")


def _add_tools(work: _Work, catalogue: Catalogue, release: str, is_server: bool) -> None:
    if _has_tools(is_server):
        return
    if is_server and installed("mount.lustre"):
        raise Fault(
            "This host has Lustre's packages for clients, which conflict with those for servers. Unmount Lustre, "
            "remove lustre-client-utils and lustre-client-modules-*, reboot, and run again."
        )
    if not (tools := catalogue.tools(release)):
        raise Fault(f"This host has modules of Lustre {release}, and {catalogue.origin} has no tools of that release.")
    work.offers.append(tools)


def _add_modules(work: _Work, catalogue: Catalogue, release: str, is_server: bool, any_kernel: bool) -> None:
    kernel, has_source = platform.release(), not is_server and bool(_CLIENT.source_version())
    ready, dkms = catalogue.ready_built(kernel, release), catalogue.dkms(release)
    # Under Secure Boot only DKMS's build is sure to be signed.
    if (has_source or dkms) and (not ready or kernel_modules.has_secure_boot()):
        if not any_kernel and not ready:
            offers.refuse_unsupported(release, kernel)
        work.offers += [dkms] if dkms and not has_source else []
        work.builds.append(_CLIENT)
    elif ready:
        work.offers.append(ready)
    else:
        raise Fault(f"{catalogue.lack(kernel, release)} Nothing was installed.")
    if is_server and (zfs := catalogue.zfs(kernel)):
        work.offers.append(zfs)
    elif is_server:
        # Also where the kernel brings a ZFS of its own, since Lustre's build links against this one.
        work.of_distribution += apt.missing(["zfs-dkms"])
        work.builds.append(_ZFS)
    for each in work.builds:
        each.require_loadable()


def _add_for_next_boot(work: _Work, catalogue: Catalogue, release: str, kernel: str) -> None:
    if _CLIENT in work.builds or _CLIENT.source_version():
        raise Fault(offers.why_unsupported(release, kernel) or f"Run `dkms autoinstall -k {kernel}`, with its headers.")
    if not (ready := catalogue.ready_built(kernel, release)):
        raise Fault(catalogue.lack(kernel, release))
    wanted = filter(None, [ready, catalogue.zfs(kernel) if catalogue.side == "server" else None])
    work.offers += [each for each in wanted if apt.missing([each.name])]


def _carry_out(run: Run, work: _Work, uploads: list[str]) -> None:
    if work.builds:
        kernel_modules.install_headers(run)
    if names := [*(f"{each.name} {each.version}" for each in work.offers), *work.of_distribution]:
        run.do(f"install {', '.join(names)}", partial(_install, work, uploads))
    for each in work.builds:
        run.do(f"build {each.title}'s module for Linux {platform.release()}", partial(_build, each))


def _install(work: _Work, uploads: list[str]) -> None:
    if named := [f"{each.name}={each.version}" for each in work.offers if not each.file]:
        apt.update_from(repository.SOURCE)
    try:
        apt.install([*uploads, *named, *work.of_distribution], start_services=False, seconds=_BUILD_SECONDS)
    except Fault as fault:
        compiled = (each.compiler_message(each.source_version() or "") for each in work.builds)
        hint = " Debian has ZFS in `contrib`, which apt's sources must list." if work.of_distribution else ""
        raise Fault(next(filter(None, compiled), f"{fault}{hint}")) from None
    raise_all(f"{name} was not installed." for name in apt.missing([each.name for each in work.offers]))


def _build(module: Dkms) -> None:
    """Lustre's package has tried that already, and reports success whatever came of it."""
    if not (version := module.source_version()):
        raise Fault(f"The DKMS package of {module.title} has no source in /usr/src. Reinstall it.")
    if "/updates/" not in modinfo("filename", module.module):
        module.build(version)


def check(source: LustrePackages, is_server: bool) -> Verdict:
    """What is missing for the next kernel shows only after the next boot."""
    running, newest, release = platform.release(), newest_kernel(), _installed_release()
    if not _has_tools(is_server) or not _has_modules(running, is_server):
        return "fault", f"Lustre is not installed for Linux {running}. Run site.yml."
    if not _has_modules(newest, is_server):
        reason = offers.why_unsupported(release, newest) or f"Linux {newest} has no Lustre module."
        return "warning", f"{reason} Before the next boot, remove that kernel, or supply modules and run site.yml."
    if (loaded := release_in(read("/sys/module/lustre/version"))) and loaded != release:
        return "warning", f"{release} is installed, and the module of {loaded} is still loaded. Reboot this host."
    if source["version"] not in (None, release):
        return "warning", f"This host has {release}, and lab_lustre.version says {source['version']}. {_HOW_TO_UPGRADE}"
    return "ok", f"{release}, for Linux {newest}"
