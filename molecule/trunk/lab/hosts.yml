---
all:
  vars:
    lab_networks:
      rail-a: {vlan: 101, subnet: 192.0.2.0/24, mtu: 9000}
      rail-b: {vlan: 102, subnet: 198.51.100.0/24, mtu: 9000}
    lab_shares:
      data: {server: store-1, volume: pool, mount: /shared/data, access: read-write}
  children:
    switches:
      hosts:
        core:
          lab_switch: {os: community, model: Z9332F-ON, breakouts: {1: 2x200G, 2: 2x200G}}
    nfs_servers:
      hosts:
        store-1:
          lab_links:
            - {interface: ens1np0, network: rail-a, port: "core:2/1"}
            - {interface: ens2np0, network: rail-b, port: "core:2/2"}
          lab_volumes:
            pool: {mount: /srv/pool, device: /dev/disk/by-id/nvme-A}
    clients:
      hosts:
        desk-2:
          lab_links: [{interface: enp1s0f0np0, network: rail-a, port: "core:1/1", other_half: rail-b}]
          lab_nfs: {transport: rdma}
