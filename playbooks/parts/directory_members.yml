---
# This changes nothing, and a UID that differs from a roster's ends the run.
- name: Ask the directory
  hosts: "{{ groups | default({}) | mountwright.storage.running('nfs_servers', 'ceph_servers', 'lustre_mgs', 'clients') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: The members of the lab's groups are known  # noqa: run-once[task]
      mountwright.storage.directory_members:
        directory: "{{ mountwright_lab.plan.directory }}"
        password: "{{ lab_directory_password | default('') }}"
        servers: "{{ groups.nfs_servers | default([]) }}"
      run_once: true
      register: mountwright_members
      when: mountwright_lab.plan.directory | length > 0
      timeout: 1800

    - name: Hosts that are not moving from a roster are left out
      ansible.builtin.meta: end_host
      when: mountwright_lab.plan.hosts[inventory_hostname].directory is none or not preflight_machine.has_roster

    - name: A roster's accounts have the directory's numbers
      mountwright.storage.directory_compare:
        people: "{{ mountwright_members.people }}"
        groups: "{{ mountwright_members.groups }}"
        empty_groups: "{{ mountwright_members.empty_groups }}"
      timeout: 300
