---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ roce_staged }}"
  when: preflight_machine is undefined

- name: RoCE
  ansible.builtin.import_tasks: converge.yml
