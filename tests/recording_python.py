"""A stand-in for a host's Python, which changes nothing.

It imports the module that Ansible sends on standard input, with nothing but what came along, and checks its arguments.
It then notes them in the folder $RECORDED, and answers as a blank host would. The module's work never starts.
"""

import ast
import base64
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path

FLAGS = "ufw is_watched is_audited has_labdata has_roster has_directory has_kerberos listens_on_rdma"
FLAGS += " has_backup has_encryption has_tang has_roce has_snapd has_snap_homes"
ANSWERS = {
    "preflight": dict.fromkeys(FLAGS.split(), False)
    | {"system": "debian-13", "renderer": "networkd", "login_uid": 0, "nfsd_threads": 16}
    | {"installed": dict.fromkeys(["nfs", "beegfs", "ceph", "minio", "archive", "lustre"], False)}
    | {"stores": {"archive": None, "minio": None, "minio_addresses": [], "ceph": None, "ceph_daemons": []}},
    "people": {"more_to_do": True},
    "volumes": {"volumes": []},
    "verify": {"lines": []},
    "lustre_management": {"survey": []},
}


def main():
    call = ast.parse(sys.stdin.read()).body[-1].body[0].value
    sent = {each.arg: each.value.value for each in call.keywords if isinstance(each.value, ast.Constant)}
    given = json.loads(sent["params"])["ANSIBLE_MODULE_ARGS"]
    arguments = {key: value for key, value in given.items() if not key.startswith("_ansible")}
    assert arguments.pop("mountwright_origin")["playbooks"], "It was not told who is running."
    name, recorded = sent["module_fqn"].rpartition(".")[2], Path(os.environ["RECORDED"])
    with tempfile.NamedTemporaryFile(suffix=".zip") as payload:
        payload.write(base64.b64decode(sent["zip_data"]))
        payload.flush()
        sys.path.insert(0, payload.name)
        module = importlib.import_module(sent["module_fqn"])
        assert module.__file__.startswith(payload.name)
        validator = importlib.import_module("ansible.module_utils.common.arg_spec").ArgumentSpecValidator
        assert not (errors := validator(module.OPTIONS).validate(arguments).error_messages), errors
        if name == "monitoring":
            (recorded / "collector.zip").write_bytes(module.collector_program.build())
        if name == "lustre_targets":
            targets = sys.modules[module.serve.__module__]
            (recorded / "starter.zip").write_bytes(targets.packing.program(targets.starter))
    (recorded / f"{name}.{os.getpid()}.json").write_text(json.dumps(arguments))
    print(json.dumps({"changed": False, **ANSWERS.get(name, {})}))


if __name__ == "__main__":
    main()
