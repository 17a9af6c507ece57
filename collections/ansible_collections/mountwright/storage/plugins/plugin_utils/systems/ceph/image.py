"""The container image that all of Ceph's daemons run from."""

from collections.abc import Mapping

from ....module_utils.core.plan.ceph import CephImage
from ...core.problems import Problems
from ...core.reader import Reader
from ...lab import Lab
from .settings import Image

UPSTREAM = "quay.io/ceph/ceph:v20.2.4@sha256:6bb1c8a42fbc0bf87938946990b65174466997bc11c31eb5a323225a779fd8f9"
_PATH = "lab_ceph.image"


def plan_image(lab: Lab, written: object, problems: Problems) -> CephImage:
    raw = written if isinstance(written, Mapping) else {"name": written}
    if written is None or not (image := Reader(problems, None).entry(Image, raw, _PATH)):
        return {"name": UPSTREAM, "file": None}
    return {"name": image.name, "file": image.file and lab.path(image.file)}
