---
# Guests take the two images in turn, so each release has a server and a client.
all:
  vars:
    lab_networks:
      storage: {vlan: 101, subnet: 192.0.2.0/24, mtu: 9000}
    lab_links: [{interface: enp1s0f0np0, network: storage}]
    lab_people: {roster: group_vars/all/people.csv, groups: {vision: 30001}}
    lab_shares:
      homes: {server: store-1, volume: pool, mount: /shared/homes, per_user: true, home: true}
      models: {server: store-1, volume: pool, mount: /shared/models}
      scratch: {server: store-2, volume: pool, mount: /shared/scratch, access: read-write, quota: 1 TB}
  children:
    nfs_servers:
      hosts:
        store-[1:2]:
      vars:
        lab_volumes:
          pool: {mount: /srv/pool, device: /dev/gdg0n1}
    clients:
      hosts:
        spark-03: {lab_nfs: {transport: rdma}}
        spark-04: {lab_links: [{interface: enp1s0f0np0, network: storage, tagged: true}]}
