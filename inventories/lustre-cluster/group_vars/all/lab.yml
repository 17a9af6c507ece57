---
lab_networks:
  fabric: {subnet: 192.0.2.0/24, mtu: 9000}

lab_links:
  - {interface: ens1f0np0, network: fabric, speed: 200G}

lab_lustre:
  # Your own builds, for the kernels of the servers and of the clients. See docs/lustre.md.
  packages: /srv/packages/lustre
  transport: rdma

lab_shares:
  datasets:
    type: lustre
    mount: /shared/datasets
    writers: [gpu-11]
  work:
    type: lustre
    mount: /shared/work
    access: read-write
    quota: 150 TB
  checkpoints:
    type: lustre
    mount: /shared/checkpoints
    access: read-write
    quota: 60 TB
    stripe: {chunk: 4 MiB, targets: 4}
