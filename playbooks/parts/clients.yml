---
- name: Clients
  hosts: "{{ groups | default({}) | mountwright.storage.running('clients') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  vars_files:
    - vars/people.yml
  pre_tasks:
    - name: NFS mounts
      ansible.builtin.import_role:
        name: mountwright.storage.nfs_client
        tasks_from: converge
      tags: [mounts]
      vars:
        nfs_client_mounts: "{{ planned.mounts | selectattr('type', 'eq', 'nfs') | list + planned.snapshot_mounts }}"
        nfs_client_inodes: "{{ mountwright_changes.inodes | default({}) }}"
        nfs_client_staged: "{{ planned.staged }}"
        mountwright_batch: true

    - name: The batch waits for the model library, if nothing comes between
      ansible.builtin.meta: end_host
      tags: [always]
      when:
        - planned.beegfs is none and not preflight_machine.installed.beegfs
        - planned.ceph is none and not preflight_machine.installed.ceph
        - planned.lustre is none and not preflight_machine.installed.lustre
        - not people_result.more_to_do | default(false)
        # One that has let go of mounts takes its old ones back in half an hour, and BeeGFS may build for longer.
        - inventory_hostname not in mountwright_verdict.releases | default({})

    - name: Shares are mounted as planned
      mountwright.storage.batch:
      tags: [mounts]
      timeout: 6600
  roles:
    - role: mountwright.storage.beegfs_client
      tags: [mounts, people, beegfs]
      when: planned.beegfs is not none or preflight_machine.installed.beegfs
      vars:
        beegfs_client_cluster: "{{ mountwright_lab.plan.beegfs | mountwright.storage.with_administrators(hostvars) }}"
        beegfs_client_device: "{{ planned.beegfs.device | default('') }}"
        beegfs_client_shares: "{{ planned.mounts | selectattr('type', 'eq', 'beegfs') }}"
        beegfs_client_people: "{{ everyone }}"
        beegfs_client_staged: "{{ planned.staged }}"
  tasks:
    - name: CephFS mounts, and keys to block devices
      ansible.builtin.import_role:
        name: mountwright.storage.ceph_client
        rolespec_validate: false
      tags: [mounts, ceph]
      vars:
        ceph_client_cluster: "{{ mountwright_lab.plan.ceph }}"
        ceph_client_shares: "{{ planned.mounts | selectattr('type', 'eq', 'cephfs') | list }}"
        ceph_client_staged: "{{ planned.staged }}"

    - name: Lustre mounts
      ansible.builtin.import_role:
        name: mountwright.storage.lustre_client
        rolespec_validate: false
      tags: [mounts, lustre]
      vars:
        lustre_client_cluster: "{{ mountwright_lab.plan.lustre }}"
        lustre_client_host: "{{ planned.lustre or {} }}"
        lustre_client_shares: "{{ planned.mounts | selectattr('type', 'eq', 'lustre') | list }}"
        lustre_client_staged: "{{ planned.staged }}"

    # After the mounts, where a new account can be compared with the owners of people's folders.
    - name: People
      ansible.builtin.import_role:
        name: mountwright.storage.people
      tags: [people]
      when: planned.directory is none
      vars:
        people_part: rest

- name: Mounts and logins on clients
  hosts: "{{ groups | default({}) | mountwright.storage.running('clients') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  vars_files:
    - vars/people.yml
  tasks:
    - name: The model library
      ansible.builtin.import_role:
        name: mountwright.storage.model_library
        rolespec_validate: false
      tags: [mounts]
      vars:
        model_library_path: "{{ planned.model_library }}"
        model_library_local_caches: "{{ planned.accounts.home is not none }}"
        mountwright_batch: true

    # Also for a host whose mounts have waited.
    - name: Shares are mounted, and logins find the model library
      mountwright.storage.batch:
      tags: [mounts]
      timeout: 6900

    # Also for a directory's people, and whenever the mount of their homes moves.
    - name: Snaps follow the homes
      ansible.builtin.import_role:
        name: mountwright.storage.people
        tasks_from: snaps
      tags: [mounts, people]
