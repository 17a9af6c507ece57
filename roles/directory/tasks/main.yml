---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ directory_staged }}"
  when: preflight_machine is undefined

- name: People come from the directory
  mountwright.storage.directory:
    directory: "{{ directory_settings }}"
    host: "{{ directory_host }}"
    people: "{{ directory_people }}"
    groups: "{{ directory_groups }}"
    files: "{{ __directory_files if directory_settings else {} }}"
    password: >-
      {{ directory_password | mountwright.storage.secret_text('lab_directory_password')
         if directory_settings.bind_dn | default(none) else '' }}
    names: "{{ __directory_extras }}"
    staged: "{{ directory_staged }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  timeout: 3600
