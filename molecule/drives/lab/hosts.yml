---
minio_servers:
  hosts:
    lake-1:
  vars:
    lab_networks:
      lake: {subnet: 192.0.2.0/24}
    lab_links:
      - {interface: eth1, network: lake}
    lab_drives: [/dev/disk/by-id/virtio-a, /dev/disk/by-id/virtio-b, /dev/disk/by-id/virtio-c]
    lab_minio:
      binary: "{{ lookup('ansible.builtin.pipe', [ansible_playbook_python, builds] | map('quote') | join(' ')) | from_json }}"
      pools:
        - hosts: [lake-1]
      buckets: [datasets]
    builds: "{{ inventory_dir }}/../../minio_builds.py"
