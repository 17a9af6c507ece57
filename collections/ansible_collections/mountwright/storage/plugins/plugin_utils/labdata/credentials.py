"""The keys that a client with `labdata` needs."""

from __future__ import annotations

import json

from ...module_utils.core.plan.absent import Absent
from ...module_utils.core.plan.labdata import Labdata
from ...module_utils.labdata.client import Sealed
from ..s3.keys import keys_of
from ..systems.archive.keys import archive_keys


def client_secrets(planned: Labdata | Absent, write_key: object, minio_keys: object) -> str:
    """As one text, for a module's hidden argument."""
    keys, users = {}, set()
    if planned:
        if archive := planned.get("archive"):
            every = archive_keys(write_key)
            keys["read"] = every["read"]
            if archive["writes"]:
                keys["write"] = every["write"]
        users = {user for drain in planned.get("drains", {}).values() if (user := drain["minio_user"])}
    return json.dumps(Sealed(archive=keys, minio=keys_of(sorted(users), minio_keys, "lab_minio_secret_keys")))
