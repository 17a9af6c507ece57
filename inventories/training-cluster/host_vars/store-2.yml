---
lab_beegfs_id: 2
lab_volumes:
  a:
    mount: /srv/a
    raid: 5
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_S2A1
      - /dev/disk/by-id/nvme-EXAMPLE_S2A2
      - /dev/disk/by-id/nvme-EXAMPLE_S2A3
      - /dev/disk/by-id/nvme-EXAMPLE_S2A4
    disk_size: 15.36 TB
    beegfs: {role: storage, id: 201}
  b:
    mount: /srv/b
    raid: 5
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_S2B1
      - /dev/disk/by-id/nvme-EXAMPLE_S2B2
      - /dev/disk/by-id/nvme-EXAMPLE_S2B3
      - /dev/disk/by-id/nvme-EXAMPLE_S2B4
    disk_size: 15.36 TB
    beegfs: {role: storage, id: 202}
