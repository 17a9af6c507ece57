"""What a host is sent: the source of `labdata`, and those of the archive's keys that it needs."""

import hmac
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..object_store.logins import secret_keys
from ..vaulted import secret_text

_BESIDE_COLLECTIONS = Path(__file__).resolve().parents[6]


def sources() -> dict[str, str]:
    installed = _BESIDE_COLLECTIONS / "mountwright/labdata"
    top = installed if installed.is_dir() else _BESIDE_COLLECTIONS.parent / "scripts/mountwright/labdata"
    return {f"labdata/{path.relative_to(top)}": path.read_text() for path in sorted(top.rglob("*.py"))}


def archive_keys(write_key: object) -> dict[str, str]:
    """The others follow from the one in the vault, and do not lead back to it."""
    write = secret_text(write_key, "lab_archive_write_key", 24)
    return {"write": write} | {
        use: hmac.new(write.encode(), use.encode(), "sha256").hexdigest() for use in ("read", "link")
    }


def client_secrets(planned: Mapping[str, Any], write_key: object, minio_keys: object) -> str:
    """As one text, for a module's hidden argument."""
    archive = planned.get("archive")
    uses = ["read", *["write"] * archive["writes"]] if archive else []
    users = {drain["minio_user"] for drain in planned.get("drains", {}).values() if drain["minio_user"]}
    keys = {use: archive_keys(write_key)[use] for use in uses}
    return json.dumps({"archive": keys, "minio": secret_keys(sorted(users), minio_keys, root_user="")})
