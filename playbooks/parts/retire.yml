---
# One play, so that the servers go on if the desktop fails. It unmounts first, while it may still write.
- name: Take mounts and access away
  hosts: "{{ groups | default({}) | mountwright.storage.running('nfs_servers', 'ceph_servers', 'clients') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  vars_files:
    - vars/people.yml
    - vars/nfs_server.yml
  roles:
    - role: mountwright.storage.people
      when: planned.retired
      vars:
        people_password_hashes: {}
    - role: mountwright.storage.directory
      when: planned.retired and preflight_machine.has_directory
      vars:
        directory_settings: {}
        directory_host: {}
    - role: mountwright.storage.model_library
      when: planned.retired
    - role: mountwright.storage.minio_client
      when: planned.retired
      vars:
        minio_client_store: {}
    - role: mountwright.storage.backup
      when: planned.retired and preflight_machine.has_backup
      vars:
        backup_host: {}
        backup_staged: "{{ planned.staged }}"
    - role: mountwright.storage.beegfs_client
      when: planned.retired and preflight_machine.installed.beegfs
      vars:
        beegfs_client_cluster: {}
        beegfs_client_device: ""
        beegfs_client_shares: []
        beegfs_client_staged: "{{ planned.staged }}"
    - role: mountwright.storage.ceph_client
      when: planned.retired and preflight_machine.installed.ceph
      vars:
        ceph_client_cluster: {}
        ceph_client_shares: []
        ceph_client_staged: "{{ planned.staged }}"
    - role: mountwright.storage.lustre_client
      when: planned.retired and preflight_machine.installed.lustre
      vars:
        lustre_client_cluster: {}
        lustre_client_host: {}
        lustre_client_shares: []
        lustre_client_staged: "{{ planned.staged }}"
    - role: mountwright.storage.nfs_client
      when: planned.retired
      vars:
        nfs_client_mounts: []
        nfs_client_staged: "{{ planned.staged }}"
    - role: mountwright.storage.nfs_server
      when: planned.nfs_server is not none
    # Its RDMA devices stay closed for as long as a server may still export to it.
    - role: mountwright.storage.nfs_hardening
      when: planned.retired and planned.nfs_server is none
      vars:
        nfs_hardening_part: none
        nfs_hardening_may_open: "{{ groups['nfs_servers'] | default([]) is subset(ansible_play_hosts) }}"
        nfs_hardening_staged: "{{ planned.staged }}"
  tasks:
    - name: Keys to CephFS are revoked
      ansible.builtin.import_role:
        name: mountwright.storage.ceph_shares
        tasks_from: revoke
      when: mountwright_lab.plan.ceph | length > 0 and not mountwright_lab.plan.ceph.staged
      vars:
        ceph_shares_cluster: "{{ mountwright_lab.plan.ceph }}"
