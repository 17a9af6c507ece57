---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ ceph_server_cluster.staged }}"
  when: preflight_machine is undefined

- name: Look at the server and its disks
  mountwright.storage.ceph_survey:
    cluster: "{{ ceph_server_cluster }}"
    host: "{{ inventory_hostname }}"
    erase: "{{ __ceph_server_erase }}"
    asks: "{{ inventory_hostname == __ceph_server_first_monitor }}"
  register: __ceph_server_found
  when: not ceph_server_cluster.staged
  timeout: 7200

- name: Ask the other monitors when the first has no answer
  mountwright.storage.ceph_survey:
    cluster: "{{ ceph_server_cluster }}"
    host: "{{ inventory_hostname }}"
    erase: "{{ __ceph_server_erase }}"
    asks: true
  register: __ceph_server_asked
  when:
    - not ceph_server_cluster.staged
    - __ceph_server_found.survey.can_connect and not __ceph_server_found.survey.trouble
    - not hostvars[__ceph_server_first_monitor or inventory_hostname]['__ceph_server_found'].survey.overview
  timeout: 7200

- name: The run keeps the cluster whole
  mountwright.storage.ceph_decide:
    cluster: "{{ ceph_server_cluster }}"
    surveys_in: "{{ __ceph_server_surveys }}"
    leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
    must_answer: "{{ __ceph_server_must_answer | default(false) }}"
  register: ceph_server_decision
  any_errors_fatal: "{{ not __ceph_server_must_answer | default(false) }}"
