---
- name: RDMA devices and rpcbind are open only where needed
  mountwright.storage.nfs_hardening:
    nics: "{{ [{'group': none}] | product(nfs_hardening_nics) | map('combine') }}"
    routed_servers: "{{ nfs_hardening_routed_servers }}"
    may_open: "{{ nfs_hardening_may_open }}"
    part: "{{ nfs_hardening_part }}"
    keep_old_versions: "{{ nfs_hardening_keep_old_versions }}"
    staged: "{{ nfs_hardening_staged }}"
  timeout: 900
