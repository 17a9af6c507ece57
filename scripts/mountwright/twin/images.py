"""Build and cache the twin's system images.

A container image is bare: the roles' packages are downloaded into apt's cache but not installed, so the roles
install them with no network. A virtual machine image has them installed, because dpkg is slow under emulation.
"""

import fcntl
import hashlib
import re
import shlex
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import yaml

from mountwright.locations import PROJECT, cache
from mountwright.twin.architectures import DEBIAN_RELEASES, is_foreign, system_and_architecture
from mountwright.twin.blueprint import Additions
from mountwright.twin.tools import TwinError, podman, require, run

DEFAULT_IMAGE = "debian-13"
GUEST_FILES = Path(__file__).parent / "guest"
BUILD_SECONDS = 1800
_FOREIGN_BUILD_SECONDS = 4800
# Podman's own defaults can exceed this machine's hard limits, which stops the container from starting.
PODMAN_LIMITS = ["--ulimit=nofile=16384:16384", "--ulimit=nproc=4096:4096"]

_BARE = ["dbus", "openssh-server", "python3", "sudo", "systemd", "systemd-sysv"]
_MACHINE = ["e2fsprogs", "initramfs-tools", "network-manager", "procps", "ufw", "zstd"]
# Before the kernel is installed, which would otherwise gather every driver twice. Under emulation that takes minutes.
_SMALL_INITRAMFS = 'echo MODULES=list | install -D -m 644 /dev/stdin "$1"/etc/initramfs-tools/conf.d/twin'
_S3_TOOLS = ["python3-boto3", "rclone"]  # only downloaded, for trying the object store as its users would

Say = Callable[[str], None]


def role_packages(kind: str = "_packages") -> list[str]:
    """Those of the kind `_extras` are needed by few labs, so no image has them installed."""
    variables = [yaml.safe_load(path.read_text()) for path in PROJECT.glob("roles/*/vars/main.yml")]
    return sorted({name for role in variables for key in role if key.endswith(kind) for name in role[key]})


def role_packages_of(role: str) -> list[str]:
    """A role's `_tools`, which are large, and so are only in the image of a guest that needs them."""
    variables = yaml.safe_load((PROJECT / "roles" / role / "vars/main.yml").read_text())
    return sorted({name for key in variables if key.endswith("_tools") for name in variables[key]})


def container_image(image: str, say: Say, has_packages: bool = False, installed: Sequence[str] = ()) -> str:
    """The name of a Podman image made from `image`: a Debian release of ours, or a name in a registry."""
    require(["podman", "runc"])
    script = (GUEST_FILES / "prepare.sh").read_text()
    packages = [*_BARE, *(role_packages() if has_packages else ()), *installed]
    tag = _fingerprint(image, script, packages)
    name = f"localhost/mountwright-twin:{tag}"
    with _workshop(tag) as scratch:
        if not podman("images", "--quiet", name, check=False).strip():
            say(f"Building the {image} container image (first use only)")
            podman("import", _root_archive(image, packages, script, scratch), name, seconds=BUILD_SECONDS)
    return name


def machine_image(image: str, say: Say, additions: Additions, installed: Sequence[str] = ()) -> Path:
    """A folder with `disk`, `kernel` and `initrd`."""
    require(["fakeroot", "mke2fs"])
    script = (GUEST_FILES / "prepare.sh").read_text() + (GUEST_FILES / "prepare-machine.sh").read_text()
    _, architecture = system_and_architecture(image)
    kernel = f"linux-image-{architecture}" if "ubuntu" not in image else "linux-image-generic"
    packages = [*_BARE, *_MACHINE, additions.kernel or kernel, *role_packages(), *installed, *additions.packages]
    script = additions.script + script
    if digests := [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in additions.files]:
        script = f"# {digests}\n{script}"
    folder = cache() / "images" / _fingerprint(image, script, packages)
    with _workshop(folder.name) as scratch:
        if not folder.exists():
            slowly = ", and about 15 minutes under emulation" if is_foreign(image) else ""
            say(f"Building the {image} virtual machine image (first use only{slowly})")
            archive = _root_archive(image, packages, script, scratch, additions)
            run(["fakeroot", "sh", GUEST_FILES / "make-disk.sh", archive, scratch], seconds=BUILD_SECONDS)
            (scratch / "image").rename(folder)
    return folder


def dependencies(files: Sequence[str], own: str) -> list[str]:
    """What these package files need of the distribution. The pattern `own` is in the names of the rest."""
    needs = [
        each.split()[0]
        for path in files
        for each in run(["dpkg-deb", "--field", path, "Depends"]).split(",")
        if each.strip()
    ]
    return sorted({name for name in needs if not re.search(own, name)})


def _fingerprint(image: str, script: str, packages: list[str]) -> str:
    system, architecture = system_and_architecture(image)
    digest = hashlib.sha256(repr((system, script, packages, _download_command())).encode()).hexdigest()[:12]
    return f"{system if system in DEBIAN_RELEASES else 'custom'}-{architecture}-{digest}"


@contextmanager
def _workshop(name: str) -> Iterator[Path]:
    """A scratch folder beside the cache, held by one build of this image at a time."""
    images = cache() / "images"
    images.mkdir(parents=True, exist_ok=True)
    with (images / f"{name}.lock").open("w") as lock, tempfile.TemporaryDirectory(dir=images) as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Path(scratch)


def _root_archive(
    image: str, packages: list[str], script: str, scratch: Path, additions: Additions | None = None
) -> Path:
    archive = scratch / "root.tar"
    if system_and_architecture(image)[0] in DEBIAN_RELEASES:
        _bootstrap_debian(image, packages, script, archive, additions or Additions())
    else:
        _extend_registry_image(image, packages, script, archive)
    return archive


def _download_command() -> str:
    names = [*role_packages(), *role_packages("_extras"), *_S3_TOOLS]
    return shlex.join(["apt-get", "install", "--yes", "--download-only", "--no-install-recommends", *names])


def _bootstrap_debian(image: str, packages: list[str], script: str, archive: Path, additions: Additions) -> None:
    require(["mmdebstrap"])
    system, architecture = system_and_architecture(image)
    if is_foreign(image):
        _require_emulation(architecture)
    run(
        [
            "mmdebstrap",
            "--variant=apt",
            *(["--components=main,contrib"] if additions.needs_contrib else []),
            f"--architectures={architecture}",
            "--skip=cleanup/apt",
            f"--include={','.join(packages)}",
            "--dpkgopt=force-unsafe-io",
            f"--essential-hook={_SMALL_INITRAMFS}",
            '--customize-hook=rm -f "$1"/var/cache/apt/archives/*.deb',
            f'--customize-hook=APT_CONFIG="$MMDEBSTRAP_APT_CONFIG" {_download_command()}',
            *(f"--customize-hook=copy-in {shlex.quote(path)} /tmp" for path in additions.files),
            f'--customize-hook=chroot "$1" sh -c {shlex.quote(script)}',
            *debian_source(system, archive),
        ],
        seconds=_FOREIGN_BUILD_SECONDS if is_foreign(image) else BUILD_SECONDS,
    )


def _require_emulation(architecture: str) -> None:
    """Packages run their own scripts as they are installed."""
    if not shutil.which("arch-test") or f"{architecture}: ok" not in run(["arch-test", architecture], check=False):
        raise TwinError(
            f"This machine cannot run {architecture} programs, which building that image needs. "
            "Run: sudo apt-get install arch-test qemu-user-static. Without systemd, also install binfmt-support, "
            "and run: sudo update-binfmts --enable"
        )


def debian_source(system: str, archive: Path) -> list[str]:
    """mmdebstrap's last arguments, with this machine's proxies and mirror. With none, as on Ubuntu, it uses its own."""
    proxies = run(["apt-config", "dump", "Acquire::http::Proxy", "Acquire::https::Proxy"]).splitlines()
    mirror = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]).split()[:1]
    return [*(f"--aptopt={setting}" for setting in proxies), DEBIAN_RELEASES[system], str(archive), *mirror]


def _extend_registry_image(image: str, packages: list[str], script: str, archive: Path) -> None:
    require(["podman", "runc"])
    name = f"mountwright-build-{uuid.uuid4().hex[:8]}"
    steps = [
        "set -e",
        "export DEBIAN_FRONTEND=noninteractive",
        # Registry images empty apt's cache after every install, and the sealed twin lives on that cache.
        "rm -f /etc/apt/apt.conf.d/docker-clean",
        "apt-get update",
        shlex.join(["apt-get", "install", "--yes", "--no-install-recommends", *packages]),
        "apt-get clean",
        _download_command(),
        script,
    ]
    options = ["--name", name, "--network=host", "--user=root", "--entrypoint=sh", *PODMAN_LIMITS]
    try:
        podman("run", *options, "--", image, "-c", "\n".join(steps), seconds=BUILD_SECONDS)
        podman("export", "--output", archive, name, seconds=BUILD_SECONDS)
    finally:
        podman("rm", "--force", "--time=0", name, check=False)
