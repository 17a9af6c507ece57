---
- name: Shares are mounted as planned
  mountwright.storage.nfs_mounts:
    mounts: >-
      {{ query('mountwright.storage.with_files', __nfs_client_mounts, name='mount', templates=__nfs_client_templates) }}
    inodes: "{{ nfs_client_inodes }}"
    host: "{{ inventory_hostname }}"
    packages: "{{ __nfs_client_packages + (__nfs_client_rdma_packages if __nfs_client_uses_rdma else []) }}"
    staged: "{{ nfs_client_staged }}"
  timeout: 6600
