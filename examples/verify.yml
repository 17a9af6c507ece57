---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Compare the hosts with the plan
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.verify
      vars:
        verify_plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        verify_people: "{{ mountwright_lab.plan.people }}"
        verify_groups: "{{ mountwright_lab.plan.groups }}"
        verify_minio: "{{ mountwright_lab.plan.minio }}"
        verify_beegfs: "{{ mountwright_lab.plan.beegfs }}"
