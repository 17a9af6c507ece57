---
- name: The hosts and their monitors have joined
  mountwright.storage.ceph_cluster:
    cluster: "{{ ceph_server_cluster }}"
    surveys_in: "{{ __ceph_server_surveys }}"
    disks_follow: true
  when: inventory_hostname == ceph_server_decision.leader
  timeout: 10800

- name: Read the keys that the hosts need
  mountwright.storage.ceph_keys:
  register: __ceph_server_keys
  when: inventory_hostname == ceph_server_decision.leader and not ansible_check_mode
  no_log: true
  timeout: 900

- name: The hosts have joined
  ansible.builtin.fail:
    msg: This host's disks are left alone, since {{ ceph_server_decision.leader or 'the first monitor' }} has failed.
  when: not ansible_check_mode and ceph_server_decision.leader not in ansible_play_hosts

- name: Each listed disk is an OSD
  mountwright.storage.ceph_osds:
    cluster: "{{ ceph_server_cluster }}"
    host: "{{ inventory_hostname }}"
    overview: "{{ ceph_server_decision.overview or omit }}"
    erase: "{{ __ceph_server_erase }}"
    secrets: >-
      {{ omit if ansible_check_mode
         else hostvars[ceph_server_decision.leader]['__ceph_server_keys'].answers | to_json }}
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  register: __ceph_server_disks
  when: inventory_hostname in ceph_server_decision.unfinished
  timeout: 21600
