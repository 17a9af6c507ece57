---
- name: Create the twin
  ansible.builtin.import_playbook: ../rehearsal/create.yml
  vars:
    twin_of: lab
    twin_machines: true
    twin_installed: [slapd, ldap-utils, krb5-kdc, krb5-admin-server, slurmctld, slurmd, slurm-client, munge, rclone,
                     sssd-ldap, sssd-krb5]
