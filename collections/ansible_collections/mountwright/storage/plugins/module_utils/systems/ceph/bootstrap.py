"""Start a new cluster. The controller has seen that no server holds one."""

from __future__ import annotations

import tempfile
import uuid

from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import admin, cephadm, notes, options, progress
from .places import ADMIN_KEYRING, SETTINGS

# We add every host in one way, afterwards. Monitoring is the lab's own.
_SKIPPED = ["pull", "prepare-host", "firewalld", "mon-network", "ssh", "admin-label", "dashboard", "monitoring-stack"]
_TRIES = 150


def converge(run: Run, cluster: CephCluster, host: str) -> None:
    image = cluster["image"]["name"]
    if former := progress.unfinished().get(progress.BOOTSTRAP):
        run.do(f"clear away the unfinished cluster {former}, which never had a disk", lambda: _clear(image, former))
    run.do("start a new Ceph cluster, with a monitor and a manager", lambda: _bootstrap(cluster, host))


def _clear(image: str, fsid: str) -> None:
    """cephadm cannot resume a bootstrap. It removes these files only while the first of them names the cluster."""
    cephadm.call(image, "rm-cluster", "--force", "--keep-logs", f"--fsid={fsid}")
    for path in (SETTINGS / "ceph.conf", ADMIN_KEYRING):
        path.unlink(missing_ok=True)


def _bootstrap(cluster: CephCluster, host: str) -> None:
    fsid = str(uuid.uuid4())
    progress.note(progress.BOOTSTRAP, fsid)
    with tempfile.NamedTemporaryFile("w", dir="/run", prefix="mountwright-ceph-") as config:
        config.write(options.as_file(cluster))
        config.flush()
        cephadm.call(
            cluster["image"]["name"],
            f"--retry={_TRIES}",
            "bootstrap",
            f"--fsid={fsid}",
            f"--mon-ip={cluster['servers'][host]['address']}",
            f"--config={config.name}",
            "--allow-fqdn-hostname",
            *(f"--skip-{step}" for step in _SKIPPED),
        )
    with admin.connect() as ceph:
        ceph.tell("cephadm", "generate-key")
        ceph.tell("cephadm", "set-user", cephadm.USER)
        notes.begin(ceph)
    progress.finish(progress.BOOTSTRAP)
