---
# With `lab_kerberos`, run the role `kerberos` first.
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Let the directory's people log in
  hosts: clients
  gather_facts: false
  become: true
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  pre_tasks:
    - name: Ask for the members of the lab's groups  # noqa: run-once[task]
      mountwright.storage.directory_members:
        directory: "{{ mountwright_lab.plan.directory }}"
        password: "{{ lab_directory_password }}"
        servers: "{{ groups.nfs_servers | default([]) }}"
      run_once: true
      register: members
      timeout: 1800
  roles:
    - role: mountwright.storage.directory
      vars:
        directory_settings: "{{ planned.directory }}"
        directory_host: "{{ planned.accounts }}"
        directory_people: "{{ members.people }}"
        directory_groups: "{{ members.groups }}"
        directory_password: "{{ lab_directory_password }}"
        directory_kerberos: "{{ mountwright_lab.plan.kerberos }}"
