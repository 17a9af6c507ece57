---
- name: Create the twin
  ansible.builtin.import_playbook: ../rehearsal/create.yml
  vars:
    twin_of: "{{ lookup('ansible.builtin.env', 'MOUNTWRIGHT_TWIN_OF') or 'lab' }}"
    twin_machines: true
    twin_spares: true
