"""The container image that all of Ceph's daemons run from."""

import os
import re
from collections.abc import Mapping

from ....module_utils.core.plan.ceph import CephImage
from ...core.problems import Problems
from ...core.reader import Reader
from ...lab import Declared, Lab
from .settings import UPSTREAM_DIGEST, UPSTREAM_TAG, Image

_PATH = "lab_ceph.image"
_OLDEST = (20, 2, 4)
_FIXED_IN_19 = (19, 2, 6)
_HOLE = "any client's key can be turned into the administrator's (CVE-2025-30156)"


def plan_image(lab: Lab, written: object, problems: Problems) -> CephImage:
    raw = written if isinstance(written, Mapping) else {"name": written}
    image = Reader(problems, None).entry(Image, raw, _PATH) or Image()
    # A file does not keep the digest of the index that it was pulled by.
    name = image.name or (UPSTREAM_TAG if image.file else f"{UPSTREAM_TAG}@{UPSTREAM_DIGEST}")
    _check_pin(name, image, problems)
    _check_release(name, image, problems)
    return {"name": name, "file": image.file and lab.path(image.file)}


def release_of(name: str) -> tuple[int, ...]:
    """As much of it as the tag gives: `v20` is (20,), and `latest` nothing."""
    tag = name.partition("@")[0].rpartition("/")[2].partition(":")[2]
    numbers = re.match(r"v?([0-9]{2}(\.[0-9]{1,3}){0,2})(?![0-9])", tag)
    return tuple(map(int, numbers[1].split("."))) if numbers else ()


def _check_pin(name: str, image: Image, problems: Problems) -> None:
    if image.file and "@" in name:
        reason = "an image that is loaded from a file is not found by its digest"
        problems.error(f"{_PATH}.name", reason, "Leave out the part from @ on.", found=name)
    if image.file or "@" in name:
        return
    fix = "Add @sha256: and its digest, as `skopeo inspect` shows it."
    if len(release_of(name)) == len(_OLDEST):
        reason = "whoever can push this tag decides what runs as root on the servers"
        problems.warn(_PATH, reason, fix, found=name, kind="unpinned")
    else:
        reason = "this tag moves, so a host that is added later would get another release"
        problems.error(_PATH, reason, f"Name a whole release, such as v20.2.4. {fix}", found=name)


def _check_release(name: str, image: Image, problems: Problems) -> None:
    release, fix = release_of(name), "Use 20.2.4 or later."
    if problems.reported(_PATH) or release >= _OLDEST:
        return
    if release == _OLDEST[: len(release)]:
        reason = f"its tag does not show that it is 20.2.4 or later, and before that {_HOLE}"
        problems.warn(_PATH, reason, "Put the whole release in the tag.", found=name, kind="unknown-release")
    elif _FIXED_IN_19 <= release < (20,):
        problems.warn(_PATH, "Mountwright's steps are written for Ceph 20", fix, found=name, kind="old-release")
    elif image.allow_insecure:
        problems.warn(_PATH, f"in this release {_HOLE}", fix, found=name, kind="insecure")
    else:
        fix += " For a trial, or until you have upgraded, add `allow_insecure: true` beside its `name`."
        problems.error(_PATH, f"in this release {_HOLE}", fix, found=name)


def find_image(declared: Declared, problems: Problems) -> set[str]:
    """Only a warning, since hosts that have the image need the file no more."""
    settings = declared.lab.get("lab_ceph")
    image = settings.get("image") if isinstance(settings, Mapping) else None
    written = image.get("file") if isinstance(image, Mapping) else None
    if isinstance(written, str) and not os.path.isfile(declared.folder / os.path.expanduser(written.strip())):
        reason = "there is no such file, so a host that lacks the image cannot get it"
        problems.warn(f"{_PATH}.file", reason, "Write it with `podman save`.", found=written)
    return set()
