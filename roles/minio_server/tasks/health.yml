---
- name: The cluster is healthy
  mountwright.storage.minio_health:
    cluster: "{{ minio_server_cluster }}"
    host: "{{ inventory_hostname }}"
    seconds: "{{ minio_server_seconds if minio_server_decision.starts else 15 }}"
    quorum_only: "{{ minio_server_quorum_only }}"
  when: __minio_server_is_active and not minio_server_cluster.staged and not ansible_check_mode
  timeout: "{{ minio_server_seconds | int + 600 }}"
