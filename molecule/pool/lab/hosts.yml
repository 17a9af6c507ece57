---
# Both transports, both renderers, tagged and untagged links, and a share with spaces in its paths.
all:
  vars:
    lab_networks:
      rail-a: {vlan: 101, subnet: 192.0.2.0/24, mtu: 9000}
      rail-b: {vlan: 102, subnet: 198.51.100.0/24, mtu: 9000}
    lab_shares:
      models: {server: store, volume: pool, mount: /shared/models, writers: [spark-01]}
      checkpoints: {server: store, volume: pool, mount: /shared/checkpoints, access: read-write, quota: 8 MiB}
      team:
        server: store
        volume: pool
        path: /srv/pool/équipe data
        mount: /shared/équipe data
        access: read-write
        group: 5000
        quota: 16 MiB
  children:
    nfs_servers:
      hosts:
        store:
          lab_links:
            - {interface: ens1np0, network: rail-a, address: 192.0.2.1}
            - {interface: ens1np0, network: rail-b, address: 198.51.100.1, tagged: true}
          lab_volumes:
            pool:
              mount: /srv/pool
              raid: 5
              disks: [/dev/disk/by-id/nvme-A, /dev/disk/by-id/nvme-B, /dev/disk/by-id/nvme-C]
    clients:
      hosts:
        spark-01:
          lab_links: [{interface: enp1s0f0np0, network: rail-a}]
          lab_nfs: {transport: rdma}
        spark-02:
          lab_links: [{interface: enp1s0f0np0, network: rail-b, tagged: true}]
          lab_nfs: {transport: tcp, nconnect: 4}
