DOCUMENTATION = """
name: s3_authority
short_description: The CA that clients of the lab's object store must trust, whether MinIO or Ceph serves it
description: In PEM. Empty when the system's own CAs do, without TLS or a store, and before the lab's CA is made.
options:
  _terms:
    description: The plan, and the inventory's folder.
    required: true
"""

EXAMPLES = """
- name: A container's build folder has the CA
  ansible.builtin.copy:
    content: "{{ lookup('mountwright.storage.s3_authority', mountwright_lab.plan, folder) }}"
    dest: /srv/build/s3-ca.crt
    mode: "0644"
  vars:
    folder: "{{ lookup('mountwright.storage.lab_folder') }}"
"""

RETURN = """
_raw:
  description: The certificate in PEM, or nothing.
  type: str
"""

from pathlib import Path

from ansible.plugins.lookup import LookupBase

from ..module_utils.core.plan.lab import Plan
from ..module_utils.core.plan.minio import minio_cluster
from ..module_utils.core.plan.object_store import ceph_s3
from ..plugin_utils.core.adapter import vault_secrets
from ..plugin_utils.secrets.kept_secrets import KeptSecrets
from ..plugin_utils.systems.ceph.s3_secrets import certificates_of
from ..plugin_utils.systems.minio.server_certificates import ServerCertificates


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: tuple[Plan, str], variables: object) -> list[str]:
        plan, folder = terms
        if s3 := ceph_s3(plan):
            return [certificates_of(s3, folder).authority()]
        minio = minio_cluster(plan["minio"])
        return [ServerCertificates(minio, KeptSecrets(Path(folder), vault_secrets())).authority() if minio else ""]
