---
- name: Find the monitors' hosts that are on  # noqa: run-once[task]
  mountwright.storage.find_answering:
    hosts: "{{ ceph_client_cluster.monitors }}"
  run_once: true
  register: __ceph_client_answering

- name: Settle their addresses  # noqa: run-once[task]
  ansible.builtin.import_role:
    name: mountwright.storage.preflight
    tasks_from: delegates
  vars:
    preflight_delegates: "{{ __ceph_client_answering.hosts }}"
  run_once: true

- name: Find one that has the administrator's key  # noqa: run-once[task]
  ansible.builtin.stat:
    path: /etc/ceph/ceph.client.admin.keyring
    get_checksum: false
    get_mime: false
    get_attributes: false
  delegate_to: "{{ item }}"
  loop: "{{ __ceph_client_answering.hosts }}"
  loop_control:
    break_when: __ceph_client_keyrings.stat.exists | default(false)
  run_once: true
  failed_when: false
  ignore_unreachable: true
  register: __ceph_client_keyrings
  timeout: 300
