---
lab_beegfs_id: 3
lab_volumes:
  a:
    mount: /srv/a
    raid: 5
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_S3A1
      - /dev/disk/by-id/nvme-EXAMPLE_S3A2
      - /dev/disk/by-id/nvme-EXAMPLE_S3A3
      - /dev/disk/by-id/nvme-EXAMPLE_S3A4
    disk_size: 15.36 TB
    beegfs: {role: storage, id: 301}
  b:
    mount: /srv/b
    raid: 5
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_S3B1
      - /dev/disk/by-id/nvme-EXAMPLE_S3B2
      - /dev/disk/by-id/nvme-EXAMPLE_S3B3
      - /dev/disk/by-id/nvme-EXAMPLE_S3B4
    disk_size: 15.36 TB
    beegfs: {role: storage, id: 302}
