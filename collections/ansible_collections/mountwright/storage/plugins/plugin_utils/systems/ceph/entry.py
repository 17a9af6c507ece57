"""Ceph in the controller's list of storage systems."""

from ....module_utils.core.plan.lab import Plan
from ...ground.system import Reference, Shares, System, Variables
from . import rbd, s3, settings
from .image import find_image
from .planning import plan_ceph, usable_bytes
from .shares import place_share
from .tables import tables


def _servers(plan: Plan, share: str) -> list[str]:
    if (cluster := plan["ceph"]) and any(folder["share"] == share for folder in cluster["folders"]):
        return list(cluster["servers"])
    return []


def _disks(plan: Plan) -> dict[str, list[str]]:
    return {host: server["disks"] for host, server in plan["ceph"]["servers"].items()} if plan["ceph"] else {}


SYSTEM = System(
    name="ceph",
    title="Ceph",
    groups=(settings.GROUP,),
    disks="drives",
    has_raw_drives=True,
    variables=Variables(of_lab=("lab_ceph",), secrets=(s3.KEYS,)),
    reference=(
        Reference("lab_ceph", "Set on `all`. See [Ceph](ceph.md).", settings.Ceph),
        Reference("lab_ceph.image", "A name alone is short for `name`.", settings.Image),
        Reference("lab_ceph.s3", "See [Ceph](ceph-s3.md).", s3.S3),
        Reference("lab_ceph.rbd", "By the pool's name.", rbd.Pool),
    ),
    shares=Shares("cephfs", place_share, _servers),
    find_files=find_image,
    plan=plan_ceph,
    tables=tables,
    usable_bytes=usable_bytes,
    raw_disks=_disks,
)
