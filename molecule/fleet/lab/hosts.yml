---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links: [{interface: enp1s0f0np0, network: storage}]
    lab_people: {roster: group_vars/all/people.csv, groups: {vision: 30001}}
    lab_shares:
      models: {server: store-1, volume: pool, mount: /shared/models}
      people: {server: store-1, volume: pool, mount: /shared/people, per_user: true, user_quota: 32 MiB}
      vision: {server: store-1, volume: pool, mount: /shared/vision, access: read-write, group: vision, mode: "2770"}
  children:
    nfs_servers:
      hosts:
        store-1:
          lab_volumes:
            pool: {mount: /srv/pool, device: /dev/gdg0n1}
    clients:
      hosts:
        spark-02: {lab_nfs: {transport: tcp, nconnect: 2}}
        spark-03: {lab_nfs: {transport: rdma}}
