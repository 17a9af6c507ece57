---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Serve S3 from Ceph
  hosts: ceph_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.ceph_s3
      vars:
        ceph_s3_cluster: "{{ mountwright_lab.plan.ceph }}"
