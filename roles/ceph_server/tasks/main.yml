---
- name: Refuse a harmful run
  ansible.builtin.include_tasks: precheck.yml
  when: ceph_server_decision is undefined

- name: Prepare the server
  ansible.builtin.import_tasks: prepare.yml

- name: There is a cluster
  mountwright.storage.ceph_bootstrap:
    cluster: "{{ ceph_server_cluster }}"
    host: "{{ inventory_hostname }}"
  when: inventory_hostname == ceph_server_decision.founder
  timeout: 10800

- name: Find the cluster
  ansible.builtin.include_tasks: join.yml
  when:
    - not ceph_server_cluster.staged and ceph_server_decision.leader not in ansible_play_hosts
    - not (ansible_check_mode and ceph_server_decision.founder is not none)

- name: Add hosts and disks
  ansible.builtin.include_tasks: grow.yml
  when: ceph_server_decision.unfinished != []

- name: The cluster runs as planned
  mountwright.storage.ceph_cluster:
    cluster: "{{ ceph_server_cluster }}"
    surveys_in: "{{ __ceph_server_surveys }}"
    disks_in: [__ceph_server_disks]
  # In check mode, the same changes would be listed twice.
  when:
    - inventory_hostname == ceph_server_decision.leader
    - not (ansible_check_mode and ceph_server_decision.unfinished != [])
  timeout: 10800
