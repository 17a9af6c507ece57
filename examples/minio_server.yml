---
# Needs its links and drives.
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Run MinIO
  hosts: minio_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.minio_server
      vars:
        minio_server_cluster: "{{ mountwright_lab.plan.minio }}"
