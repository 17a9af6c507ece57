---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links: [{interface: enp1s0f0np0, network: storage}]
    lab_people: {roster: group_vars/all/people.csv, groups: {vision: 30001}}
    lab_shares:
      work: {server: store-1, volume: pool, mount: /shared/work, access: read-write, group: vision, mode: "2770", quota: 64 MiB}
      people: {server: store-1, volume: pool, mount: /shared/people, per_user: true, user_quota: 16 MiB}
      scratch: {server: store-2, volume: second, mount: /shared/scratch, access: read-write}
  children:
    nfs_servers:
      hosts:
        store-1:
          lab_volumes:
            pool:
              mount: /srv/pool
              raid: 5
              disks: [/dev/disk/by-id/nvme-A, /dev/disk/by-id/nvme-B, /dev/disk/by-id/nvme-C]
              encryption: {tang: [spark-03]}
        store-2:
          lab_volumes:
            second: {mount: /srv/second, device: /dev/disk/by-id/nvme-D}
    clients:
      hosts:
        spark-03: {lab_nfs: {transport: tcp}}
