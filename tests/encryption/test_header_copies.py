"""A header holds the volume's key for whoever can reach its Tang server."""

import base64
import json
import os
import subprocess

from mountwright.locations import PROJECT

HEADER = b"planted header with its key slots"


def test_a_verbose_run_does_not_print_the_header_that_it_fetches(tmp_path):
    (source := tmp_path / "pool-1.luks").write_bytes(HEADER)
    (ssh := tmp_path / "ssh").write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')  # stays on this host
    ssh.chmod(0o755)
    task = {"copies": [{"volume": "pool", "path": str(source), "sha256": "new"}], "folder": str(tmp_path)}
    settings = {"ansible_ssh_executable": str(ssh), "ansible_pipelining": True, "ansible_python_interpreter": "python3"}
    words = ["ansible", "all", "-i", "127.0.0.1,", "-c", "ssh", "-vvv", "-e", json.dumps(settings)]
    words += ["-m", "mountwright.storage.luks_headers", "-a", json.dumps(task)]
    environment = os.environ | {"ANSIBLE_CONFIG": str(PROJECT / "ansible.cfg")}
    said = subprocess.run(
        words, input="", capture_output=True, text=True, cwd=tmp_path, env=environment, timeout=300, check=False
    )
    assert said.returncode == 0, said.stdout + said.stderr
    assert (tmp_path / ".mountwright/headers/127.0.0.1/pool-1.luks").read_bytes() == HEADER
    assert "copy the LUKS header" in said.stdout
    # An inventory that is a list of hosts has no folder, so the current one stands for it.
    assert "copy the LUKS header" in (tmp_path / ".mountwright/history/127.0.0.1.jsonl").read_text()
    assert base64.b64encode(HEADER).decode() not in said.stdout + said.stderr
