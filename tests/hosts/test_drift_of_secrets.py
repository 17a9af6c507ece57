"""Files with no marker line, which their roles write in ways of their own, are watched too."""

import json
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core import files
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.people import logins
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import credentials
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio import installation, service, staging
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift


def ssh_keys(run):
    logins.keep_keys(run, [{"user": "ada", "ssh_keys": ["ssh-ed25519 AAAA"]}])


def beegfs_secret(run):
    cluster = {"authentication": True, "tls": False}
    credentials.write(run, credentials.outdated(run, cluster, "host", json.dumps({"secret": "s", "authority": ""})))


@pytest.mark.parametrize(
    ("role", "path"), [(ssh_keys, "/etc/ssh/mountwright-keys/ada"), (beegfs_secret, "/etc/beegfs/conn.auth")]
)
def test_a_wider_mode_is_a_fault_that_a_run_mends_on_an_older_host_too(host, role, path):
    host.converge(role)
    shutil.rmtree(files.CHECKSUMS)
    assert host.converge(role) == []
    drift.settle(Run())
    Path(path).chmod(0o666)
    assert drift.check()[1].startswith(f"{path} has mode 0666")
    assert (len(host.converge(role)), drift.check()[0]) == (1, "ok")


def test_a_file_that_minio_switches_to_is_no_drift_and_its_mode_is_mended_in_place(host):
    path = Path(str(installation.PLACES["root-password"]))
    for password in ("first", "second"):
        host.write(installation.STAGE / "root-password", password, 0o640)
        service._switch(Run(), ["root-password"], "restart")
        assert drift.check()[0] == "ok"
    path.chmod(0o644)
    assert drift.check()[0] == "fault"
    assert host.converge(staging._keep_in_place, path, 0o640, (0, 0)) == [f"give {path} its mode and owner again"]
    assert (drift.check()[0], path.read_text()) == ("ok", "second")
