---
- name: Find a monitor's host to ask
  ansible.builtin.import_tasks: keeper.yml

# A failure here would fail every host of the play, so each reports it for itself afterwards.
- name: Keys to pools are issued  # noqa: run-once[task]
  mountwright.storage.ceph_rbd:
    cluster: "{{ ceph_client_cluster }}"
    requests: "{{ dict(asking | zip(asking | map('extract', hostvars, ['__ceph_client_pools', 'survey']))) }}"
  vars:
    asking: >-
      {{ ansible_play_hosts | map('extract', hostvars) | selectattr('__ceph_client_pools.survey', 'defined')
         | map(attribute='inventory_hostname') | list }}
  delegate_to: "{{ (__ceph_client_keepers + [inventory_hostname]) | first }}"
  when: __ceph_client_keepers | length > 0
  run_once: true
  failed_when: false
  ignore_unreachable: true
  no_log: true
  register: __ceph_client_pool_answer
  timeout: 7200
