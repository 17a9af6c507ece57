---
- name: Destroy the twin
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The twin is gone
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - mountwright.twin
          - down
          - "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
      changed_when: true
      timeout: 300
