---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Make buckets and users
  hosts: minio_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.minio_contents
      vars:
        minio_contents_cluster: "{{ mountwright_lab.plan.minio }}"
