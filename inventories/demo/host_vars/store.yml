---
lab_links:
  - {interface: ens1np0, network: storage, address: 192.0.2.1}

lab_volumes:
  pool:
    mount: /srv/pool
    raid: 5
    disk_size: 15.36 TB
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_0001
      - /dev/disk/by-id/nvme-EXAMPLE_0002
      - /dev/disk/by-id/nvme-EXAMPLE_0003
