---
- name: Create the twin
  ansible.builtin.import_playbook: ../rehearsal/create.yml
  vars:
    twin_of: lab
    twin_machines: true
    twin_installed: [ibverbs-providers, perftest]
