---
- name: Refuse an unsupported host
  ansible.builtin.include_role:
    name: mountwright.storage.preflight
  vars:
    preflight_staged: "{{ minio_server_cluster.staged }}"
  when: preflight_machine is undefined

- name: Look at the server and its drives
  mountwright.storage.minio_survey:
    cluster: "{{ minio_server_cluster }}"
    host: "{{ inventory_hostname }}"
    files: "{{ __minio_server_files if __minio_server_is_active else {} }}"
    root_user: "{{ minio_server_root_user }}"
    root_password: "{{ minio_server_root_password }}"
  vars:
    ansible_pipelining: true  # so that no secret is in a temporary file
  register: __minio_server_found
  timeout: 900

- name: The run keeps the cluster whole
  mountwright.storage.minio_decide:
    cluster: "{{ minio_server_cluster }}"
    surveys_in: [__minio_server_found]
    folder: "{{ minio_server_folder }}"
    will_apply: "{{ minio_server_will_apply }}"
  register: __minio_server_before
  any_errors_fatal: true

- name: No bucket is stranded
  mountwright.storage.minio_contents:
    cluster: "{{ minio_server_cluster }}"
    root_user: "{{ minio_server_root_user }}"
    root_password: "{{ minio_server_root_password }}"
    folder: "{{ minio_server_folder }}"
    job: precheck
    leave_behind: "{{ query('mountwright.storage.consent', 'lab_leave_behind') }}"
  when: minio_server_will_apply and [inventory_hostname] == __minio_server_before.running[:1]
  register: __minio_server_stranded
  any_errors_fatal: true
  timeout: 900
