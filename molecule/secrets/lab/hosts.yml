---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24}
    lab_links: [{interface: eth1, network: storage}]
    lab_people: {roster: group_vars/all/people.csv}
    lab_archive: {writers: [desk-3]}
    lab_minio:
      binary: "{{ lookup('ansible.builtin.pipe', [ansible_playbook_python, builds] | map('quote') | join(' ')) | from_json }}"
      pools:
        - hosts: [lake-1]
      buckets: [data]
      users: {trainer: {write: [data]}}
    builds: "{{ inventory_dir }}/../../minio_builds.py"
  children:
    minio_servers:
      hosts:
        lake-1: {lab_drives: [/dev/disk/by-id/virtio-a]}
    archive_servers:
      hosts:
        shelf-2: {lab_drives: [/dev/disk/by-id/virtio-b]}
    clients:
      hosts:
        desk-3:
