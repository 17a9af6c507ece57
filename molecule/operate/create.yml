---
- name: Create the twin
  ansible.builtin.import_playbook: ../rehearsal/create.yml
  vars:
    twin_of: lab
    twin_machines: true
    twin_spares: true
    # With the tools of encryption and of Tang, so that one image serves all three guests.
    twin_installed: [rsync, clevis, clevis-luks, clevis-tpm2, cryptsetup-bin, curl, dmsetup, jose, tang-common]
