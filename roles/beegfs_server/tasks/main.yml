---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ beegfs_server_staged }}"
  when: preflight_machine is undefined

- name: Targets are mounted, and empty or our own
  mountwright.storage.beegfs_survey:
    cluster: "{{ beegfs_server_cluster }}"
    host: "{{ inventory_hostname }}"
    staged: "{{ beegfs_server_staged }}"
  register: __beegfs_server_found
  timeout: 900

- name: The database and the targets belong together
  mountwright.storage.beegfs_decide:
    cluster: "{{ beegfs_server_cluster }}"
    surveys_in: [__beegfs_server_found]
    folder: "{{ beegfs_server_folder }}"

- name: RDMA's drivers for user space are installed
  mountwright.storage.packages:
    names: "{{ __beegfs_server_rdma_packages }}"
    start_services: "{{ not beegfs_server_staged }}"
  when: beegfs_server_cluster.transport == 'rdma' and __beegfs_server_nodes | length > 0
  timeout: 3000

- name: BeeGFS's servers are installed
  mountwright.storage.beegfs_packages:
    cluster: "{{ beegfs_server_cluster }}"
    names: "{{ beegfs_server_cluster | mountwright.storage.beegfs_server_packages(inventory_hostname) }}"
    staged: "{{ beegfs_server_staged }}"
  timeout: 7200

- name: The management service runs
  mountwright.storage.beegfs_management:
    cluster: "{{ beegfs_server_cluster }}"
    files:
      config: "{{ lookup('ansible.builtin.template', 'mgmtd.toml.j2') }}"
      drop_in: "{{ lookup('ansible.builtin.template', 'mgmtd.service.j2') }}"
      script: "{{ lookup('ansible.builtin.file', 'copy_database.py', rstrip=false) }}"
      service: "{{ lookup('ansible.builtin.template', 'copy.service.j2') }}"
      timer: "{{ lookup('ansible.builtin.file', 'copy.timer', rstrip=false) }}"
    sealed: "{{ __beegfs_server_sealed }}"
    staged: "{{ beegfs_server_staged }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  register: __beegfs_server_management
  when: __beegfs_server_manages
  timeout: 1800

- name: Metadata and storage services run
  mountwright.storage.beegfs_nodes:
    cluster: "{{ beegfs_server_cluster }}"
    host: "{{ inventory_hostname }}"
    own: >-
      {{ query('mountwright.storage.with_files', __beegfs_server_nodes,
               name='node', templates={'config': 'node.conf.j2', 'drop_in': 'node.service.j2'}) }}
    sealed: "{{ __beegfs_server_sealed }}"
    staged: "{{ beegfs_server_staged }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  when: __beegfs_server_nodes | length > 0
  timeout: 3600

- name: Targets are online
  mountwright.storage.beegfs_health:
    cluster: "{{ beegfs_server_cluster }}"
    host: "{{ inventory_hostname }}"
    file_system: "{{ hostvars[beegfs_server_cluster.management.host]['__beegfs_server_management'].file_system | default('') }}"
    seconds: "{{ beegfs_server_seconds }}"
  when: __beegfs_server_nodes | length > 0 and not beegfs_server_staged and not ansible_check_mode
  timeout: "{{ beegfs_server_seconds | int + 600 }}"

- name: The database has a copy, and the licence is loaded
  when: __beegfs_server_manages and not beegfs_server_staged
  block:
    - name: Copy and licence are current
      mountwright.storage.beegfs_upkeep:
        cluster: "{{ beegfs_server_cluster }}"
        licence: "{{ beegfs_server_cluster.licence | mountwright.storage.beegfs_licence }}"
      vars:
        ansible_pipelining: true  # so that no secret is in a temporary file
      register: __beegfs_server_upkeep
      timeout: 1800
  always:
    # The host's own copies are lost with its system disk. Each daily one has a new name, which is no change.
    - name: The controller has the newest copy too
      ansible.builtin.fetch:
        src: "{{ __beegfs_server_upkeep['copy'] }}"
        dest: "{{ beegfs_server_folder }}/.mountwright/beegfs-copies/"
        flat: true
      changed_when: false
      when: not ansible_check_mode and __beegfs_server_upkeep.get('copy', '') != ''
      timeout: 900
