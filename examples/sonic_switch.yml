---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Set breakouts, VLANs and RoCE
  hosts: switches
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.sonic_switch
      vars:
        sonic_switch_plan: "{{ mountwright_lab.plan.switches[inventory_hostname] }}"
