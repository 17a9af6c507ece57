---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Mount Lustre's shares
  hosts: clients
  gather_facts: false
  become: true
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  roles:
    - role: mountwright.storage.lustre_client
      vars:
        lustre_client_cluster: "{{ mountwright_lab.plan.lustre }}"
        lustre_client_host: "{{ planned.lustre or {} }}"
        lustre_client_shares: "{{ planned.mounts | selectattr('type', 'eq', 'lustre') }}"
