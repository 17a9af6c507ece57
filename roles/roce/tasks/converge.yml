---
# It only saves a process. With `--skip-tags always`, Ansible could not find the role's end.
- name: Hosts that have no RoCE settings, and get none, are left out
  ansible.builtin.meta: end_role
  when: not roce_nics and not __roce_is_set_up | default(true) and 'always' not in ansible_skip_tags

- name: RoCE settings match the switch
  mountwright.storage.roce:
    nics: "{{ query('mountwright.storage.with_files', roce_nics, name='nic', templates=__roce_templates) }}"
    packages: "{{ __roce_packages }}"
    staged: "{{ roce_staged }}"
  timeout: 3900
