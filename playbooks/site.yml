---
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml

# First, so that no fault of a switch, link or mount keeps a leaver's account open.
- name: Leavers
  hosts: nfs_servers:clients:&mountwright_on
  gather_facts: false
  become: true
  vars: &own_plan
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  roles:
    - role: mountwright.storage.people
      tags: [people]
      vars:
        <<: &people
          people_list: "{{ mountwright_lab.plan.people }}"
          people_groups: "{{ mountwright_lab.plan.groups }}"
          people_host: "{{ planned.accounts }}"
          people_password_hashes: "{{ lab_password_hashes | default({}, true) }}"
          people_staged: "{{ planned.staged }}"
        people_part: leavers

- name: Switches
  hosts: "{{ 'switches' if 'switches' in groups | default([]) else '!all' }}"  # or Ansible warns in labs without one
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.sonic_switch
      tags: [switches]
      vars:
        sonic_switch_plan: "{{ mountwright_lab.plan.switches[inventory_hostname] }}"

- name: Storage links
  hosts: nfs_servers:clients:&mountwright_on
  gather_facts: false
  become: true
  vars: *own_plan
  roles:
    - role: mountwright.storage.storage_links
      tags: [links]
      vars:
        storage_links_list: "{{ planned.links }}"
        storage_links_staged: "{{ planned.staged }}"
    - role: mountwright.storage.roce
      tags: [links]
      vars:
        roce_nics: "{{ planned.roce }}"
        roce_staged: "{{ planned.staged }}"

- name: NFS servers
  hosts: nfs_servers
  gather_facts: false
  become: true
  vars: *own_plan
  roles:
    - role: mountwright.storage.volumes
      tags: [volumes]
      vars:
        volumes_by_name: "{{ planned.volumes }}"
        volumes_staged: "{{ planned.staged }}"
    - &other_people
      role: mountwright.storage.people
      tags: [people]
      vars:
        <<: *people
        people_part: rest
    - role: mountwright.storage.share_folders
      tags: [shares, people]
      vars:
        share_folders_list: "{{ planned.folders }}"
        share_folders_people: "{{ mountwright_lab.plan.people }}"
        share_folders_staged: "{{ planned.staged }}"
    - role: mountwright.storage.nfs_server
      tags: [shares]
      vars:
        nfs_server_exports: "{{ planned.exports }}"
        nfs_server_volume_mounts: "{{ planned.volumes.values() | map(attribute='mount') }}"
        nfs_server_subnets: "{{ planned.nfs_server.subnets }}"
        nfs_server_rdma: "{{ planned.nfs_server.rdma }}"
        nfs_server_threads: "{{ planned.nfs_server.threads or 0 }}"
        nfs_server_keep_old_versions: "{{ planned.nfs_server.keep_old_versions }}"
        nfs_server_staged: "{{ planned.staged }}"

- name: Clients
  hosts: clients:&mountwright_on
  gather_facts: false
  become: true
  vars: *own_plan
  roles:
    - role: mountwright.storage.nfs_client
      tags: [mounts]
      vars:
        nfs_client_mounts: "{{ planned.mounts }}"
        nfs_client_staged: "{{ planned.staged }}"
    # After the mounts, where a new account can be compared with the owners of people's folders.
    - *other_people
    - role: mountwright.storage.model_library
      tags: [mounts]
      vars:
        model_library_path: "{{ planned.model_library }}"
        model_library_local_caches: "{{ planned.accounts.home is not none }}"

# One play: Ansible ends a run when all hosts of a play fail, and the switch may be what explains their faults.
- name: Verify
  hosts: mountwright_on
  gather_facts: false
  become: true
  vars: *own_plan
  roles:
    - role: mountwright.storage.verify
      tags: [verify]
      when: not ansible_check_mode and 'switches' not in group_names
      vars:
        verify_plan: "{{ planned }}"
        verify_people: "{{ mountwright_lab.plan.people }}"
        verify_groups: "{{ mountwright_lab.plan.groups }}"
        verify_accept_staged: true
    - role: mountwright.storage.sonic_switch
      tags: [verify]
      when: not ansible_check_mode and 'switches' in group_names
      vars:
        sonic_switch_plan: "{{ mountwright_lab.plan.switches[inventory_hostname] }}"
        sonic_switch_job: verify
        sonic_switch_accept_staged: true
        # Under --limit, the others may be yet to be set up.
        sonic_switch_absent_hosts: "{{ groups['all'] | difference(groups['mountwright_on']) }}"
