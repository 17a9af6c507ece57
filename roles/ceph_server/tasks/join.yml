---
# The cluster is new, or was out of reach before this run mended the links.
- name: Look again
  ansible.builtin.import_tasks: precheck.yml
  vars:
    __ceph_server_must_answer: true

- name: Let in cephadm's key
  ansible.builtin.import_tasks: prepare.yml
