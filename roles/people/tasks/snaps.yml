---
- name: Hosts without snaps are left out
  ansible.builtin.meta: end_role
  when: people_staged or not (preflight_machine.has_snap_homes or (preflight_machine.has_snapd and people_host.home is truthy))

- name: Snaps know where homes are
  mountwright.storage.snap_homes:
    home: "{{ people_host.home or '' }}"
  timeout: 900
