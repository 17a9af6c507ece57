---
# The fewest hosts that outlive one of them.
minio_servers:
  hosts:
    lake-[1:3]:
  vars:
    lab_networks:
      lake: {subnet: 192.0.2.0/24}
    lab_links: [{interface: eth1, network: lake}]
    lab_drives: [/dev/disk/by-id/virtio-a, /dev/disk/by-id/virtio-b]
    lab_minio:
      binary: "{{ lookup('ansible.builtin.pipe', [ansible_playbook_python, builds] | map('quote') | join(' ')) | from_json }}"
      parity: 2
      buckets: {data: {versioning: true}}
      users: {trainer: {write: [data]}}
      pools:
        - hosts: [lake-1, lake-2, lake-3]
    builds: "{{ inventory_dir }}/../../minio_builds.py"
