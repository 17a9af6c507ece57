---
- name: Hosts that have nothing of Ceph, and get nothing, are left out
  ansible.builtin.meta: end_role
  when:
    - ceph_client_shares | length == 0 and not __ceph_client_has_pools
    - not preflight_machine.installed.ceph | default(true)
    - "'always' not in ansible_skip_tags"  # Ansible could then not find the role's end

- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ ceph_client_staged }}"
  when: preflight_machine is undefined

- name: CephFS shares are mounted as planned
  mountwright.storage.ceph_mounts:
    <<: &settings
      cluster: "{{ ceph_client_cluster }}"
      host: "{{ inventory_hostname }}"
      shares: "{{ ceph_client_shares }}"
      names: "{{ __ceph_client_tools }}"
      staged: "{{ ceph_client_staged }}"
  register: __ceph_client_state
  timeout: 3600

- name: A monitor's host is asked for the keys that are lacking
  ansible.builtin.include_tasks: keys.yml
  when: __ceph_client_state.survey is defined and not ansible_check_mode

- name: CephFS shares are mounted with the key that was granted
  mountwright.storage.ceph_mounts:
    <<: *settings
    grant: "{{ __ceph_client_answer.survey[inventory_hostname] | default('') }}"
    problem: "{{ __ceph_client_answer.msg | default(__ceph_client_no_monitor, true) }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  when: __ceph_client_state.survey is defined and not ansible_check_mode and ceph_client_shares | length > 0
  timeout: 3600

- name: The host has keys to its pools of block devices
  ansible.builtin.include_tasks: pools.yml
  when: __ceph_client_has_pools
