"""BeeGFS's packages at one pinned release, from a signed repository or from files."""

from __future__ import annotations

import re
import tempfile
import urllib.request
from functools import partial
from http.client import HTTPException
from pathlib import Path

from ...core.commands import execute, within
from ...core.faults import Fault, raise_all
from ...core.files import Checksum, OwnedFiles, has_drifted, remember, replace
from ...core.plan.beegfs import BeegfsCluster
from ...core.run import Run
from ...host import machine
from ...host import packages as apt
from . import kernel_module, releases
from .releases import versions

_SOURCE = Path("/etc/apt/sources.list.d/mountwright-beegfs.sources")
_PIN = Path("/etc/apt/preferences.d/mountwright-beegfs")
_KEY = Path("/etc/apt/keyrings/mountwright-beegfs.asc")
CLIENT = "beegfs-client-dkms"


def converge(run: Run, cluster: BeegfsCluster, names: list[str], uploads: list[str], staged: bool) -> None:
    found, planned = versions(names), cluster["version"]
    lacking, kept = [name for name in names if name not in found], releases.to_keep(names, planned)
    if kept != planned and lacking:
        raise Fault(
            f"This host needs {', '.join(lacking)}, and has the rest of BeeGFS at {kept}. Bring it to {planned} first, "
            f"or set lab_beegfs.version to {kept}. {releases.HOW_TO_UPGRADE}"
        )
    if kept != planned:
        run.warn(f"BeeGFS stays at {kept} here, since no run upgrades it to {planned}. {releases.HOW_TO_UPGRADE}")
    if CLIENT in names and not apt.missing(["beegfs-client"]):
        raise Fault("The package beegfs-client conflicts with beegfs-client-dkms. Unmount BeeGFS, and remove it.")
    builds = CLIENT in names and not staged
    if builds:
        kernel_module.MODULE.require_loadable()
    if lacking and cluster["packages"]["folder"] and not uploads:
        run.result["lacks"] = lacking
        run.result["architecture"] = machine.architecture()
        if not run.check_mode:
            return
    _keep_source(run, cluster, kept)
    is_discarded = builds and kernel_module.prepare(run)
    if lacking:
        run.do(f"install {', '.join(lacking)} {cluster['version']}", partial(_install, cluster, lacking, uploads))
    if builds:
        kernel_module.build(run, kept, is_discarded)


def source_entry(url: str, suite: str, key: Path) -> str:
    return f"Types: deb\nURIs: {url}\nSuites: {suite}\nComponents: non-free\nSigned-By: {key}\n"


def _keep_source(run: Run, cluster: BeegfsCluster, version: str) -> None:
    files, url, fingerprint = OwnedFiles(run, "beegfs"), cluster["packages"]["url"], cluster["key_fingerprint"]
    release = version.replace(".", r"\.")
    pin = f"Package: beegfs-* libbeegfs-*\nPin: version /^20:{release}([^0-9]|$)/\nPin-Priority: 1000\n"
    files.write(_PIN, pin)
    if not url:
        files.remove(_SOURCE)
        return
    suite = machine.codename()
    entry = f"# Key {fingerprint}\n{source_entry(url, suite, _KEY)}"
    if not (files.is_current(_SOURCE, entry) and _KEY.exists()) or has_drifted(_KEY):
        apt.converge(run, ["ca-certificates", "gpg"], start_services=False)
        run.do(f"trust the key {fingerprint}", lambda: replace(_KEY, fetch_key(url, fingerprint), 0o644))
        files.write(_SOURCE, entry)
    if not run.check_mode:
        remember(run, Checksum.as_found(_KEY))


def fetch_key(url: str, fingerprint: str) -> str:
    address = f"{url}/gpg/GPG-KEY-beegfs"

    def download() -> str:
        try:
            with urllib.request.urlopen(address, timeout=30) as reply:
                return str(reply.read(2**20).decode(errors="replace"))
        except (OSError, HTTPException) as error:
            raise Fault(f"{error}. Check lab_beegfs.version, or set lab_beegfs.packages to a mirror.") from None

    key = str(within(120, address, download))
    with tempfile.TemporaryDirectory() as home:
        listing = execute("gpg", f"--homedir={home}", "--show-keys", "--with-colons", stdin=key, check=False).text
    if (found := re.findall(r"^pub:.*\nfpr:+(\w+):", listing, re.MULTILINE)) != [fingerprint]:
        raise Fault(
            f"{address} holds {', '.join(found) or 'no key'}, and not {fingerprint} alone, so it is not trusted. "
            "If the vendor has a new key, confirm that by other means, and set lab_beegfs.key_fingerprint."
        )
    return key


def _require_offered(name: str, version: str) -> None:
    policy = execute("apt-cache", "policy", name).text
    if re.search(rf"Candidate: 20:{re.escape(version)}\b", policy):
        return
    offered = sorted(set(re.findall(r"\b20:(\d+(?:\.\d+)+)", policy)), key=releases.as_numbers)
    fix = f"It offers {', '.join(offered)}: set lab_beegfs.version to that." if offered else "It offers no other."
    raise Fault(f"The repository has no {name} {version} for this host. {fix}")


def _install(cluster: BeegfsCluster, names: list[str], uploads: list[str]) -> None:
    if cluster["packages"]["url"]:
        apt.update_from(_SOURCE)
        for name in names:
            _require_offered(name, cluster["version"])
    try:
        # Their services would start with the packaged config, which lets them use any folder.
        apt.install(uploads or names, start_services=False)
    except Fault as fault:
        raise Fault(kernel_module.MODULE.compiler_message(cluster["version"]) or str(fault)) from None
    found = versions(names)
    raise_all(
        f"{name} {cluster['version']} was not installed." for name in names if found.get(name) != cluster["version"]
    )
