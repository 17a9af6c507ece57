"""Where BeeGFS's files lie on a host."""

from __future__ import annotations

from pathlib import Path

from ...core.plan.beegfs import BeegfsCluster, BeegfsNode

# The `beegfs` command looks for these where the vendor has them.
SECRET = Path("/etc/beegfs/conn.auth")
CERTIFICATE = Path("/etc/beegfs/cert.pem")
KEY = Path("/etc/beegfs/key.pem")
LICENCE = Path("/etc/beegfs/license.pem")
DATABASE = Path("/var/lib/beegfs/mgmtd.sqlite")
PROGRAMS = Path("/opt/beegfs/sbin")
PACKAGED = Path("/etc/beegfs")
CONFIGS = Path("/etc/mountwright/beegfs")
CLIENT_CONFIG = CONFIGS / "client.conf"
ROOT = "/mnt/mountwright/beegfs"
"""A client's one mount. Only root may enter its parent, since all of it is writable there."""

MANAGEMENT_PORT, GRPC_PORT, CLIENT_PORT = 8008, 8010, 8004


def certified_names(cluster: BeegfsCluster) -> list[str]:
    return [cluster["management"]["address"], cluster["management"]["host"].lower().replace("_", "-")]


def nodes_on(cluster: BeegfsCluster, host: str) -> list[BeegfsNode]:
    return [node for node in cluster["nodes"] if node["host"] == host]
