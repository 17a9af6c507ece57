---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links: [{interface: eth1, network: storage}]
    lab_monitoring: {server: store-1}
    lab_shares:
      models: {server: store-1, volume: pool, mount: /shared/models, writers: [spark-02], quota: 8 MiB}
      work: {server: store-1, volume: pool, mount: /shared/our work, access: read-write, group: 5000}
  children:
    nfs_servers:
      hosts:
        store-1:
          lab_volumes:
            pool: {mount: /srv/pool, raid: 1, disks: [/dev/disk/by-id/nvme-A, /dev/disk/by-id/nvme-B]}
    clients:
      hosts:
        spark-02: {lab_nfs: {transport: rdma}}
        spark-03:
