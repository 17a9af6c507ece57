---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ nfs_hardening_staged }}"
  when: preflight_machine is undefined

- name: NFS hardening
  ansible.builtin.import_tasks: converge.yml
