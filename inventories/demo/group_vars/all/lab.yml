---
lab_networks:
  storage: {vlan: 101, subnet: 192.0.2.0/24, mtu: 9000}

lab_shares:
  models: {server: store, volume: pool, mount: /shared/models, access: read-only, writers: [spark-01]}
  checkpoints: {server: store, volume: pool, mount: /shared/checkpoints, access: read-write, quota: 10 TB}
