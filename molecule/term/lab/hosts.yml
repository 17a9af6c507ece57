---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links: [{interface: enp1s0f0np0, network: storage}]
    lab_people: {roster: group_vars/all/people.csv, groups: {ai101: 30001, vision: 30002}}
    lab_shares:
      models: {server: store-1, volume: pool, mount: /shared/models, writers: [spark-02]}
      course: {server: store-1, volume: pool, mount: /shared/course, write_group: ai101}
      people: {server: store-1, volume: pool, mount: /shared/people, per_user: true, user_quota: 16 MiB}
  children:
    nfs_servers:
      hosts:
        store-1:
          lab_volumes:
            pool: {mount: /srv/pool, raid: 1, disks: [/dev/disk/by-id/nvme-A, /dev/disk/by-id/nvme-B]}
    clients:
      hosts:
        spark-02: {lab_nfs: {transport: tcp}, lab_data: true}
        spark-03: {lab_nfs: {transport: tcp, nconnect: 2}}
