---
lab_volumes:
  meta:
    mount: /srv/mdt0
    raid: 10
    disks:
      - /dev/disk/by-id/nvme-EXAMPLE_M1
      - /dev/disk/by-id/nvme-EXAMPLE_M2
      - /dev/disk/by-id/nvme-EXAMPLE_M3
      - /dev/disk/by-id/nvme-EXAMPLE_M4
    disk_size: 3.84 TB
    lustre: {role: mdt, index: 0}
