---
- name: Refuse a harmful run
  ansible.builtin.include_tasks: precheck.yml
  when: __minio_server_before is undefined

- name: Program, settings and certificate are staged
  mountwright.storage.minio_stage:
    cluster: "{{ minio_server_cluster }}"
    host: "{{ inventory_hostname }}"
    files: "{{ __minio_server_files }}"
    root_user: "{{ minio_server_root_user }}"
    root_password: "{{ minio_server_root_password }}"
    folder: "{{ minio_server_folder }}"
    survey: "{{ __minio_server_found.survey }}"
    pools: "{{ __minio_server_before.pools }}"
    uid: "{{ minio_server_uid }}"
    packages: "{{ __minio_server_packages }}"
    time_packages: "{{ __minio_server_time_packages }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  register: __minio_server_staged
  when: __minio_server_is_active
  timeout: 7200

# Again, since a server may have dropped out by now, and drives that were not mounted can be read.
- name: Every server is ready to switch
  mountwright.storage.minio_decide:
    cluster: "{{ minio_server_cluster }}"
    surveys_in: [__minio_server_staged, __minio_server_found]
    folder: "{{ minio_server_folder }}"
  register: minio_server_decision

- name: MinIO runs with what was staged
  mountwright.storage.minio_service:
    cluster: "{{ minio_server_cluster }}"
    host: "{{ inventory_hostname }}"
    staged: "{{ __minio_server_staged.staged | default([]) }}"
    new_drive: "{{ __minio_server_staged.new_drive | default(false) }}"
  timeout: 900

- name: Wait for the cluster
  ansible.builtin.import_tasks: health.yml
