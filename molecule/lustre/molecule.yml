---
# Real Lustre on ZFS in virtual machines. LUSTRE_PACKAGES names a folder of packages; without it, this skips.
scenario:
  test_sequence: [destroy, create, converge, idempotence, verify, destroy]
ansible:
  playbooks:
    converge: converge.yml
