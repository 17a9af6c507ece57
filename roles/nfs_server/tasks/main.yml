---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ nfs_server_staged }}"
  when: preflight_machine is undefined

# Not started by its package, so that it first starts with our settings.
- name: The NFS server is installed
  mountwright.storage.packages:
    names: "{{ __nfs_server_packages + (__nfs_server_rdma_packages if nfs_server_rdma else []) }}"
  timeout: 3000

- name: The firewall lets clients in
  mountwright.storage.firewall:
    subnets: "{{ nfs_server_subnets }}"
    rdma: "{{ nfs_server_rdma | length > 0 }}"
  when: preflight_machine.ufw and not nfs_server_staged
  timeout: 900

- name: Shares are exported
  mountwright.storage.nfs_server:
    files:
      config: "{{ lookup('ansible.builtin.template', 'nfs.conf.j2') }}"
      exports: "{{ lookup('ansible.builtin.template', 'exports.j2') or '' }}"  # an empty template is null
      ordering: "{{ lookup('ansible.builtin.template', 'ordering.conf.j2') }}"
    exports: "{{ nfs_server_exports }}"
    threads: "{{ __nfs_server_threads }}"
    rdma: "{{ nfs_server_rdma }}"
    keep_old_versions: "{{ nfs_server_keep_old_versions }}"
    staged: "{{ nfs_server_staged }}"
  timeout: 1200
