---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ labdata_staged }}"
  when: preflight_machine is undefined

- name: The labdata command is as planned
  mountwright.storage.labdata:
    client: "{{ labdata_client }}"
    config: "{{ lookup('ansible.builtin.template', 'labdata.conf.j2') }}"
    drains: >-
      {{ query('mountwright.storage.with_files', labdata_client.drains | default({}) | dict2items,
               name='drain', templates={'unit': 'drain.service.j2'}) }}
    sources: "{{ labdata_client | mountwright.storage.labdata_sources }}"
    secrets: "{{ labdata_client | mountwright.storage.labdata_secrets(labdata_archive_write_key, labdata_minio_secret_keys) }}"
    names: "{{ __labdata_extras }}"
    staged: "{{ labdata_staged }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  timeout: 3600
