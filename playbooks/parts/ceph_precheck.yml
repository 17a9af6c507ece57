---
# A refusal ends the run.
- name: Check Ceph
  hosts: >-
    {{ groups | default({}) | mountwright.storage.running('ceph_servers')
       | mountwright.storage.if_run_has(['links', 'volumes', 'ceph'], ansible_run_tags, ansible_skip_tags) }}
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [always]
  tasks:
    - name: Refuse a harmful run
      ansible.builtin.import_role:
        name: mountwright.storage.ceph_server
        tasks_from: precheck
      vars:
        ceph_server_cluster: "{{ mountwright_lab.plan.ceph }}"

    - name: No bucket or block device is stranded
      mountwright.storage.ceph_stranded:
        cluster: "{{ mountwright_lab.plan.ceph }}"
        leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
      when: inventory_hostname == ceph_server_decision.leader
      register: mountwright_ceph_stranded
      any_errors_fatal: true
      timeout: 3600
