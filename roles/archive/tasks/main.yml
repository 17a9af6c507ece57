---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ archive_staged }}"
  when: preflight_machine is undefined

- name: The archive is served
  mountwright.storage.archive:
    server: "{{ archive_server }}"
    files: "{{ __archive_files if archive_server else {} }}"
    sources: "{{ archive_server | mountwright.storage.labdata_sources }}"
    keys: "{{ archive_write_key | mountwright.storage.archive_keys if archive_server else '' }}"
    names: "{{ __archive_extras }}"
    uid: "{{ archive_uid }}"
    staged: "{{ archive_staged }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  timeout: 7200
