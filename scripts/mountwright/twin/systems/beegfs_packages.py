"""BeeGFS's packages for a twin, which is sealed and so cannot reach a repository itself."""

import hashlib
import re
import tempfile
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.beegfs import BeegfsCluster
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs.packages import (
    CLIENT,
    fetch_key,
    source_entry,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.beegfs.package_files import pick
from mountwright.locations import cache
from mountwright.twin.architectures import DEBIAN_RELEASES, NATIVE, system_and_architecture
from mountwright.twin.blueprint import Additions
from mountwright.twin.images import GUEST_FILES, dependencies
from mountwright.twin.tools import TwinError, require, run

_NAMES = [CLIENT, "beegfs-meta", "beegfs-mgmtd", "beegfs-storage", "beegfs-tools"]


def files_for(cluster: BeegfsCluster, image: str) -> dict[str, Path]:
    """By package, all in one folder."""
    if image not in DEBIAN_RELEASES:
        raise TwinError(f"A twin with BeeGFS needs one of the images {', '.join(DEBIAN_RELEASES)}.")
    names = _NAMES + (["libbeegfs-ib"] if cluster["transport"] == "rdma" else [])
    try:
        folder = cluster["packages"]["folder"] or _download(cluster, DEBIAN_RELEASES[image], names)
        return pick(Path(folder), names, cluster["version"], NATIVE)
    except Fault as fault:
        raise TwinError(str(fault)) from None


def additions(files: list[str], image: str) -> Additions:
    """The client's package is installed, and its module built."""
    return Additions(
        packages=[f"linux-headers-{system_and_architecture(image)[1]}", *dependencies(files, own="beegfs")],
        files=[path for path in files if Path(path).name.startswith(CLIENT)],
        script=(GUEST_FILES / "build-beegfs.sh").read_text(),
    )


def _download(cluster: BeegfsCluster, suite: str, names: list[str]) -> Path:
    url, version = cluster["packages"]["url"], cluster["version"]
    assert url, "a plan has either a folder or a URL"
    wanted = repr((url, version, cluster["key_fingerprint"], suite, names))
    folder = cache() / "downloads" / f"beegfs-{hashlib.sha256(wanted.encode()).hexdigest()[:12]}"
    if folder.exists():
        return folder
    require(["gpg"])
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        key, source, lists, files = (Path(scratch, name) for name in ("key.asc", "only.sources", "lists", "files"))
        key.write_text(fetch_key(url, cluster["key_fingerprint"]))
        source.write_text(source_entry(url, suite, key))
        for each in (lists, files):
            each.mkdir()
        settings = {"Etc::SourceList": source, "Etc::SourceParts": "-", "State::Lists": lists, "Cache": scratch}
        apt = [
            *(f"--option=Dir::{name}={value}" for name, value in settings.items()),
            "--option=APT::Sandbox::User=root",
        ]
        run(["apt-get", *apt, "update", "--error-on=any"], seconds=600)
        offered = run(["apt-cache", *apt, "madison", *names, "libbeegfs-license"])
        found = re.findall(rf"^\s*(\S+) \| *(20:{re.escape(version)}(?![0-9])\S*) \|", offered, re.MULTILINE)
        chosen = [f"{name}={release}" for name, release in dict(found).items()]
        run(["env", f"--chdir={files}", "apt-get", *apt, "download", *(chosen or names)], seconds=1800)
        pick(files, names, version, NATIVE)
        files.rename(folder)
    return folder
