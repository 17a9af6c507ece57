---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ lustre_server_staged }}"
  when: preflight_machine is undefined

- name: Lustre is installed, and LNet is up
  ansible.builtin.import_role:
    name: mountwright.storage.lustre_client
    tasks_from: node
  vars:
    lustre_client_cluster: "{{ lustre_server_cluster }}"
    lustre_client_host: "{{ lustre_server_host }}"
    lustre_client_staged: "{{ lustre_server_staged }}"

- name: The tools that watch disks are installed
  mountwright.storage.packages:
    names: "{{ __lustre_server_tools + (__lustre_server_spare_names if lustre_server_host.pools | selectattr('spares') | list else []) }}"
    start_services: "{{ not lustre_server_staged }}"
  timeout: 3000

- name: The management target runs, and admits the inventory's hosts
  mountwright.storage.lustre_management:
    file_system: "{{ __lustre_server_system }}"
    pools: "{{ lustre_server_host.pools }}"
    services: "{{ __lustre_server_services }}"
    erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
    staged: "{{ lustre_server_staged }}"
  register: __lustre_server_management
  when: __lustre_server_manages
  timeout: 7200

- name: Metadata and object targets run
  mountwright.storage.lustre_targets:
    pools: "{{ lustre_server_host.pools }}"
    services: "{{ __lustre_server_services }}"
    registered: "{{ hostvars[__lustre_server_system.mgs]['__lustre_server_management']['survey'] | default(omit) }}"
    erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
    staged: "{{ lustre_server_staged }}"
  timeout: 14400

- name: Shares have their folders, layouts and quotas
  mountwright.storage.lustre_folders:
    folders: >-
      {{ __lustre_server_system.folders | mountwright.storage.numbered_owners(mountwright_members | default({}))
                                        | mountwright.storage.with_administrator(hostvars) }}
    people: "{{ lustre_server_people }}"
    files:
      mount: "{{ lookup('ansible.builtin.template', 'whole.mount.j2') }}"
      automount: "{{ lookup('ansible.builtin.file', 'whole.automount', rstrip=false) }}"
    leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
  when: __lustre_server_manages and not lustre_server_staged
  tags: [people]
  timeout: 9000
