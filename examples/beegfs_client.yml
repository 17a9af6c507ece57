---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Mount BeeGFS's shares
  hosts: clients
  gather_facts: false
  become: true
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  roles:
    - role: mountwright.storage.beegfs_client
      vars:
        beegfs_client_cluster: "{{ mountwright_lab.plan.beegfs }}"
        beegfs_client_device: "{{ planned.beegfs.device }}"
        beegfs_client_shares: "{{ planned.mounts | selectattr('type', 'eq', 'beegfs') }}"
        beegfs_client_people: "{{ mountwright_lab.plan.people }}"
