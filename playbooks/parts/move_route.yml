---
- name: Find the share
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: Hosts say what they serve and mount
      mountwright.storage.shares_survey:
        plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        beegfs_folders: "{{ mountwright_lab.plan.beegfs.folders | default([]) | map(attribute='path') }}"
        cephfs_folders: "{{ mountwright_lab.plan.ceph.folders | default([]) | map(attribute='path') }}"
      when: not mountwright_lab.plan.hosts[inventory_hostname].staged
      register: mountwright_survey
      timeout: 600

    - name: The share has a way to its new place  # noqa: run-once[task]
      mountwright.storage.move_decide:
      run_once: true
      any_errors_fatal: true
      register: mountwright_move

    - name: A share that goes to CephFS has its subvolume
      mountwright.storage.move_share:
        step: make_subvolume
        ceph: "{{ mountwright_lab.plan.ceph }}"
        share: "{{ lab_move.share }}"
      when: "[inventory_hostname] == mountwright_move.keepers[:1]"
      any_errors_fatal: true
      register: mountwright_subvolume
      timeout: 1800
