"""The Ceph image that the scenarios run, from Debian 13's packages. Prints its file, and builds that on first use.

It is for tests alone: this Ceph has known security holes, and so have the old wheels below.
"""

import hashlib
import platform
import shlex
import sys
import tempfile
from pathlib import Path

from mountwright.locations import cache
from mountwright.twin.images import BUILD_SECONDS, debian_source
from mountwright.twin.tools import podman, require, run

NAME = "localhost/ceph-for-tests:18"
_PACKAGES = [
    *("ceph-common", "ceph-mds", "ceph-mgr", "ceph-mgr-cephadm", "ceph-mgr-modules-core", "ceph-mon", "ceph-osd"),
    *("ceph-volume", "cephadm", "lvm2", "python3-six", "radosgw", "udev"),
]
# Debian's are written in Rust, which cannot load in the manager's subinterpreters.
_WHEELS = ["cryptography==3.3.2", "bcrypt==3.2.2", "pyOpenSSL==20.0.1", "asyncssh==2.13.2"]
_LIBRARIES = "/usr/lib/python3/dist-packages"
# Under emulation, each megabyte is hashed as a host loads the image, and each module read whenever a manager starts.
_FINISH = f"""
cd {_LIBRARIES}
rm -r cryptography* bcrypt* OpenSSL pyOpenSSL* asyncssh*
mv /wheels/* .
cd /usr/share/ceph/mgr
rm -r alerts influx insights localpool mirroring osd_* prometheus restful selftest test_orchestrator telegraf zabbix
# Under Python 3.13, each module that lacks it files a crash report whenever a manager starts.
echo 'MgrModule.NOTIFY_TYPES = []' >>mgr_module.py
# An emulated host can miss cephadm's fixed limits for an answer, which then takes it for offline.
sed -i 's/timeout=5)/timeout=60)/; s/keepalive_interval=7/keepalive_interval=30/' cephadm/ssh.py
cd /usr/bin
rm ceph-objectstore-tool ceph-kvstore-tool ceph-monstore-tool ceph-osdomap-tool ceph-syn
rm cephfs-*-tool cephfs-data-scan radosgw-object-expirer
rm -r /usr/share/doc /usr/share/locale /usr/share/man
python3 -m compileall -q {_LIBRARIES} /usr/lib/python3.13 /usr/share/ceph/mgr || true
# As in upstream's image: the host's udev makes the device nodes, and cannot be waited for from here.
sed -i -E 's/^(\\s*)#? ?(udev_sync|udev_rules|obtain_device_list_from_udev) = 1/\\1\\2 = 0/' /etc/lvm/lvm.conf
"""


def image_file() -> Path:
    digest = hashlib.sha256(repr((_PACKAGES, _WHEELS, _FINISH)).encode()).hexdigest()[:12]
    file = cache() / "test-ceph" / f"{digest}.tar"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            _build(Path(scratch)).rename(file)
    return file


def _build(scratch: Path) -> Path:
    require(["mmdebstrap", "podman", "runc"])
    platforms = [f"--platform=manylinux{age}_{platform.machine()}" for age in ("2010", "2014")]
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:", "--no-compile"]
    run([*pip, *platforms, f"--target={scratch / 'wheels'}", *_WHEELS], seconds=BUILD_SECONDS)
    run(
        [
            *("mmdebstrap", "--variant=apt", f"--include={','.join(_PACKAGES)}", "--dpkgopt=force-unsafe-io"),
            f"--customize-hook=copy-in {shlex.quote(str(scratch / 'wheels'))} /",
            f'--customize-hook=chroot "$1" sh -ec {shlex.quote(_FINISH)}',
            *debian_source("debian-13", scratch / "root.tar"),
        ],
        seconds=BUILD_SECONDS,
    )
    try:
        podman("import", "--change=LABEL=ceph=True", scratch / "root.tar", NAME, seconds=BUILD_SECONDS)
        podman("save", "--output", scratch / "image.tar", NAME, seconds=BUILD_SECONDS)
    finally:
        podman("rmi", NAME, check=False)
    return scratch / "image.tar"


if __name__ == "__main__":
    print(image_file())
