---
- name: The keys to pools of block devices work
  mountwright.storage.ceph_rbd_keys:
    <<: &settings
      cluster: "{{ ceph_client_cluster }}"
      host: "{{ inventory_hostname }}"
      names: "{{ __ceph_client_tools }}"
      staged: "{{ ceph_client_staged }}"
  register: __ceph_client_pools
  timeout: 3600

- name: A monitor's host is asked for those that are lacking
  ansible.builtin.include_tasks: pool_keys.yml
  when: __ceph_client_pools.survey is defined and not ansible_check_mode

- name: The keys that were granted are kept
  mountwright.storage.ceph_rbd_keys:
    <<: *settings
    grant: "{{ __ceph_client_pool_answer.survey[inventory_hostname] | default('') }}"
    problem: "{{ __ceph_client_pool_answer.msg | default(__ceph_client_no_monitor, true) }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  when: __ceph_client_pools.survey is defined and not ansible_check_mode
  timeout: 3600
