---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Put the hosts in the realm
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.kerberos
      vars:
        kerberos_host: "{{ mountwright_lab.plan.hosts[inventory_hostname].kerberos }}"
        kerberos_password: "{{ lab_kerberos_password }}"
