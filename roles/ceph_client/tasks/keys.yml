---
# Once for all hosts that ask, on any monitor's host that can do it. That need not be in the run.
- name: Find a monitor's host to ask
  ansible.builtin.import_tasks: keeper.yml

# A failure here would fail every host of the play, so each reports it for itself afterwards.
- name: Keys are issued  # noqa: run-once[task]
  mountwright.storage.ceph_grants:
    cluster: "{{ ceph_client_cluster }}"
    requests: "{{ __ceph_client_requests }}"
  delegate_to: "{{ (__ceph_client_keepers + [inventory_hostname]) | first }}"
  when: __ceph_client_keepers | length > 0
  run_once: true
  failed_when: false
  ignore_unreachable: true
  no_log: true
  register: __ceph_client_answer
  timeout: 7200
