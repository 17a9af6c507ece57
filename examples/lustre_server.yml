---
# Needs its links.
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Run Lustre's targets
  hosts: lustre_mgs:lustre_mds:lustre_oss
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.lustre_server
      vars:
        lustre_server_cluster: "{{ mountwright_lab.plan.lustre }}"
        lustre_server_host: "{{ mountwright_lab.plan.hosts[inventory_hostname].lustre }}"
        lustre_server_people: "{{ mountwright_lab.plan.people }}"
