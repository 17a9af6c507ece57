---
- name: Skip
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Say why
      ansible.builtin.debug:
        msg: Skipped, because LUSTRE_PACKAGES is not set. Set it to a folder of packages for Debian 13.
