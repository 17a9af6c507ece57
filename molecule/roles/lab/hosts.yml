---
# What the examples in examples/ build. Those with written-out arguments must arrive at this lab's plan.
all:
  vars:
    lab_networks:
      storage: {vlan: 101, subnet: 192.0.2.0/24, mtu: 9000}
    lab_people: {roster: group_vars/all/people.csv, groups: {vision: 30001}}
    lab_shares:
      models: {server: store-1, volume: pool, mount: /shared/models, access: read-write, group: vision, quota: 64 MiB, model_library: true}
    lab_monitoring: {server: store-1}
    lab_archive: {writers: [desk-2]}
    lab_minio:
      binary: "{{ lookup('ansible.builtin.pipe', [ansible_playbook_python, builds] | map('quote') | join(' ')) | from_json }}"
      pools:
        - hosts: [desk-2]
      buckets: [data]
    builds: "{{ inventory_dir }}/../../minio_builds.py"
  children:
    switches:
      hosts:
        core:
          lab_switch: {os: community, model: Z9332F-ON, breakouts: {1: 4x100G}, roce: true}
    nfs_servers:
      hosts:
        store-1:
          lab_links: [{interface: eth1, network: storage, port: "core:1/1"}]
          lab_volumes:
            pool: {mount: /srv/pool, raid: 1, disks: [/dev/disk/by-id/nvme-A, /dev/disk/by-id/nvme-B]}
    archive_servers:
      hosts:
        store-1: {lab_drives: [/dev/disk/by-id/nvme-C]}
    minio_servers:
      hosts:
        desk-2: {lab_drives: [/dev/disk/by-id/nvme-D]}
    clients:
      hosts:
        desk-2:
          lab_links: [{interface: eth1, network: storage, port: "core:1/2"}]
          lab_nfs: {transport: tcp}
