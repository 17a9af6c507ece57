"""Check the secrets that come from the vault. No message here shows one."""

import json
from collections.abc import Collection

from ....module_utils.core.faults import Fault
from ....module_utils.systems.minio.installation import Sealed
from ...core.spellings import BadValue
from ...s3.keys import keys_of, secret_key
from ...s3.settings import user_name
from .settings import KEYS

_DEFAULT = "minioadmin"


def _secret(value: object, variable: str) -> str:
    if _DEFAULT in (text := secret_key(value, variable)):
        raise Fault(f"{variable} must be one line of at least 8 characters, without `{_DEFAULT}` in it. Change it.")
    return text


def root_login(user: object, password: object) -> tuple[str, str]:
    try:
        name = user_name(user)
    except BadValue as bad:
        raise Fault(f"lab_minio_root_user: {bad.reason}. {bad.fix}") from None
    return name, _secret(password, "lab_minio_root_password")


def secret_keys(users: Collection[str], given: object, root_user: str) -> dict[str, str]:
    if root_user in users:
        raise Fault("One of lab_minio.users has the name of the root user. Rename it.")
    return keys_of(users, given, KEYS, _secret)


def sealed(login: tuple[str, str], key: str = "") -> str:
    """As one text: Ansible blanks each secret wherever it occurs in a result, which a short user name would wreck."""
    secrets: Sealed = {"root-user": login[0], "root-password": login[1], "key": key}
    return json.dumps(secrets)
