---
# It only saves a process. With `--skip-tags always`, Ansible could not find the role's end.
- name: Hosts without snaps are left out
  ansible.builtin.meta: end_role
  when: not __people_has_snaps and 'always' not in ansible_skip_tags

- name: Snaps know where homes are
  mountwright.storage.snap_homes:
    home: "{{ people_host.home or '' }}"
  when: __people_has_snaps
  timeout: 900
