---
lab_drives:
  1: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL11
  2: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL12
  3: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL13
  4: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL14
