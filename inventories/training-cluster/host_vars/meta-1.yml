---
lab_beegfs_id: 1
lab_volumes:
  meta:
    mount: /srv/meta
    raid: 1
    disks: [/dev/disk/by-id/nvme-EXAMPLE_M1, /dev/disk/by-id/nvme-EXAMPLE_M2]
    disk_size: 1.92 TB
    beegfs: {role: meta, id: 1}
