---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ storage_links_staged }}"
  when: preflight_machine is undefined

- name: Storage links
  ansible.builtin.import_tasks: converge.yml
