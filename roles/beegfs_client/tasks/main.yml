---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ beegfs_client_staged }}"
  when: preflight_machine is undefined

- name: BeeGFS's client is installed, and built for the running kernel
  mountwright.storage.beegfs_packages:
    cluster: "{{ beegfs_client_cluster }}"
    names: [beegfs-client-dkms, beegfs-tools]
    staged: "{{ beegfs_client_staged }}"
  when: beegfs_client_shares | length > 0
  timeout: 10800

# A client that has its place keeps it, so that a checkout without the licence file unmounts nobody.
- name: Shares are mounted
  when: not __beegfs_client_is_pending
  block:
    - name: BeeGFS is mounted
      mountwright.storage.beegfs_mount:
        cluster: "{{ beegfs_client_cluster }}"
        host: "{{ inventory_hostname }}"
        files:
          config: "{{ lookup('ansible.builtin.template', 'client.conf.j2') }}"
          unit: "{{ lookup('ansible.builtin.file', 'beegfs.mount', rstrip=false) }}"
        sealed: "{{ lookup('mountwright.storage.beegfs_credentials', beegfs_client_cluster, beegfs_client_folder) }}"
        staged: "{{ beegfs_client_staged }}"
      vars:
        ansible_pipelining: true  # so that no secret is in a temporary file
      when: beegfs_client_shares | length > 0
      timeout: 1800

    - name: Shares have their folders and stripe patterns
      mountwright.storage.beegfs_folders:
        cluster: "{{ beegfs_client_cluster }}"
        people: "{{ beegfs_client_people }}"
      when:
        - beegfs_client_shares | length > 0 and not beegfs_client_staged
        - "[inventory_hostname] == (ansible_play_hosts | select('in', beegfs_client_cluster.keepers))[:1]"
      timeout: 7200

    - name: Shares are at their mount points
      mountwright.storage.beegfs_shares:
        shares: >-
          {{ query('mountwright.storage.with_files', beegfs_client_shares,
                   name='mount', templates={'mount': 'share.mount.j2', 'automount': 'share.automount.j2'}) }}
        staged: "{{ beegfs_client_staged }}"
      timeout: 3600
