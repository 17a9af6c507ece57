---
lab_volumes:
  a:
    mount: /srv/ost2
    raid: 6
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_O3A1
      - /dev/disk/by-id/nvme-EXAMPLE_O3A2
      - /dev/disk/by-id/nvme-EXAMPLE_O3A3
      - /dev/disk/by-id/nvme-EXAMPLE_O3A4
      - /dev/disk/by-id/nvme-EXAMPLE_O3A5
      - /dev/disk/by-id/nvme-EXAMPLE_O3A6
    disk_size: 30.72 TB
    disk_read: 7000 MB/s
    disk_write: 3600 MB/s
    lustre: {role: ost, index: 2}
  b:
    mount: /srv/ost3
    raid: 6
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_O3B1
      - /dev/disk/by-id/nvme-EXAMPLE_O3B2
      - /dev/disk/by-id/nvme-EXAMPLE_O3B3
      - /dev/disk/by-id/nvme-EXAMPLE_O3B4
      - /dev/disk/by-id/nvme-EXAMPLE_O3B5
      - /dev/disk/by-id/nvme-EXAMPLE_O3B6
    disk_size: 30.72 TB
    disk_read: 7000 MB/s
    disk_write: 3600 MB/s
    lustre: {role: ost, index: 3}
