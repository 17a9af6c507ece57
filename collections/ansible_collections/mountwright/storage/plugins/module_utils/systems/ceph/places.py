"""The names, paths and ports of a Ceph that we built."""

from __future__ import annotations

from pathlib import Path

DAEMONS = Path("/var/lib/ceph")
SETTINGS = Path("/etc/ceph")
ADMIN_KEYRING = SETTINGS / "ceph.client.admin.keyring"
MONITOR_PORT = 3300

FILE_SYSTEM = "lab"
SUBVOLUME_GROUP = "shares"
ROOT = "/mnt/mountwright/ceph"
"""Where a monitor's host mounts all of CephFS."""
