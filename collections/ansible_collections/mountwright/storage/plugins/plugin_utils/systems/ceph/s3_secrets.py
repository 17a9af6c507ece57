"""What the controller gives Ceph's gateways: a certificate, and the users' keys."""

import json
from pathlib import Path

from ....module_utils.core.faults import Fault
from ....module_utils.core.plan.ceph_s3 import LAB_AUTHORITY_MARK, CephS3, certified_names
from ....module_utils.systems.ceph.s3_store import Sealed
from ...core.adapter import vault_secrets
from ...s3.certificates import StoreCertificates
from ...s3.keys import keys_of, secret_key
from ...secrets.kept_secrets import KeptSecrets
from .s3 import KEYS


def certificates_of(s3: CephS3, folder: str) -> StoreCertificates:
    kept = KeptSecrets(Path(folder), vault_secrets())
    return StoreCertificates(kept, "ceph-s3", LAB_AUTHORITY_MARK, s3["certificates"])


def _ascii_key(value: object, variable: str) -> str:
    if not (key := secret_key(value, variable)).isascii():
        raise Fault(f"{variable} has a character beyond ASCII, with which Ceph refuses every request. Change it.")
    return key


def secret_keys(given: object, s3: CephS3) -> dict[str, str]:
    return keys_of(s3["users"], given, KEYS, _ascii_key)


def offer(s3: CephS3 | None, folder: str, given_keys: object) -> dict[str, str]:
    """The arguments `authority` and `secrets` of the module."""
    if not s3:
        return {"authority": "", "secrets": json.dumps(Sealed(pem="", keys={}))}
    certificates = certificates_of(s3, folder)
    pair = certificates.pair("Ceph S3", certified_names(s3))
    sealed = Sealed(pem=pair.certificate + pair.key if pair else "", keys=secret_keys(given_keys, s3))
    return {"authority": certificates.authority(), "secrets": json.dumps(sealed)}
