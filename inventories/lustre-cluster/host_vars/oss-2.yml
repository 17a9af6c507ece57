---
lab_volumes:
  a:
    mount: /srv/ost0
    raid: 6
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_O2A1
      - /dev/disk/by-id/nvme-EXAMPLE_O2A2
      - /dev/disk/by-id/nvme-EXAMPLE_O2A3
      - /dev/disk/by-id/nvme-EXAMPLE_O2A4
      - /dev/disk/by-id/nvme-EXAMPLE_O2A5
      - /dev/disk/by-id/nvme-EXAMPLE_O2A6
    disk_size: 30.72 TB
    disk_read: 7000 MB/s
    disk_write: 3600 MB/s
    lustre: {role: ost, index: 0}
  b:
    mount: /srv/ost1
    raid: 6
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_O2B1
      - /dev/disk/by-id/nvme-EXAMPLE_O2B2
      - /dev/disk/by-id/nvme-EXAMPLE_O2B3
      - /dev/disk/by-id/nvme-EXAMPLE_O2B4
      - /dev/disk/by-id/nvme-EXAMPLE_O2B5
      - /dev/disk/by-id/nvme-EXAMPLE_O2B6
    disk_size: 30.72 TB
    disk_read: 7000 MB/s
    disk_write: 3600 MB/s
    lustre: {role: ost, index: 1}
