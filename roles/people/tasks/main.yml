---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ people_staged }}"
  when: preflight_machine is undefined

- name: Accounts
  ansible.builtin.import_tasks: converge.yml

- name: Snaps follow the homes
  ansible.builtin.import_tasks: snaps.yml
  when: people_part == 'all'
