"""`lab_ceph.s3`: its settings and its part of the plan."""

from collections.abc import Mapping

from ....module_utils.core.plan.ceph import CephServer
from ....module_utils.core.plan.ceph_s3 import OWNER, CephS3
from ...core.model import Entry, Text
from ...core.problems import Problems
from ...core.reader import Reader
from ...ground.system import Ground
from ...lab import Lab
from ...s3.planning import DEFAULT_NAME, Front, check_name_for_lab_authority, plan_buckets, plan_clients, plan_users
from ...s3.settings import DnsName, Port, parse_contents

KEYS = "lab_ceph_secret_keys"
_PATH = "lab_ceph.s3"
_OF_DAEMONS = (3300, 6789, *range(6800, 7569), 8765)
_OTHER_APIS = ("admin", "auth", "swift")
"""A gateway takes these first parts of a path for APIs of its own."""


class S3(Entry):
    buckets: object = None
    """Buckets by name, or a list of names. Each has the settings of `lab_minio.buckets`."""
    users: object = None
    """Users by name, with the settings of `lab_minio.users`. Their secrets go in `lab_ceph_secret_keys`."""
    port: Port = 9000
    """Of the S3 API, which is served over TLS alone."""
    name: DnsName = DEFAULT_NAME
    """What clients call the store. A name under `.internal` is written to their `/etc/hosts`, and any other is left
    to your DNS."""
    certificates: Text | None = None
    """A folder with your own `public.crt`, `private.key` and `ca.crt`, in full or from the inventory's folder. By
    default the lab's CA issues the certificate."""


def plan_s3(
    lab: Lab, written: object, servers: Mapping[str, CephServer], network: str, ground: Ground, problems: Problems
) -> CephS3 | None:
    reader = Reader(problems, None)
    if written is None or not (settings := reader.entry(S3, written, _PATH)):
        return None
    contents = parse_contents(settings.buckets, settings.users, reader, _PATH, KEYS)
    if lab.declared.lab.get("lab_minio") is not None:
        reason = "the lab has MinIO too, and clients, labdata and the backup know one object store"
        problems.error(_PATH, reason, "Keep one of the two. docs/ceph-s3.md shows how to move from MinIO.")
    if not settings.certificates:
        check_name_for_lab_authority(settings.name, f"{_PATH}.name", problems)
    if settings.port in _OF_DAEMONS:
        problems.error(f"{_PATH}.port", "Ceph's other daemons use this port", "Use another.", found=settings.port)
    for name in sorted(contents.users.keys() & {OWNER, "anonymous"}):
        problems.error(f"{_PATH}.users.{name}", "the gateways have a user of this name already", "Use another.")
    for name in sorted(contents.buckets.keys() & _OTHER_APIS):
        problems.error(f"{_PATH}.buckets.{name}", "the gateways keep this name for an API", "Use another.")
    gateways = {host: server["address"] for host, server in servers.items() if "rgw" in server["services"]}
    front = Front("https", settings.name, settings.port, {address: address for address in gateways.values()})
    return {
        "gateways": gateways,
        "port": settings.port,
        "name": settings.name,
        "certificates": settings.certificates and lab.path(settings.certificates),
        "buckets": plan_buckets(contents, problems),
        "users": plan_users(contents, problems),
        "clients": plan_clients(lab, ground, front, network, "lab_ceph.network", problems),
    }
